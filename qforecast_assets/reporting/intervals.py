"""An estimate in words."""

from collections.abc import Mapping
from typing import Any

from qforecast_assets.common.estimates import TOO_FEW


def with_interval(row: Mapping[str, Any] | None, sign: str = "") -> str:
    if not row or row["value"] is None:
        return "undefined" if row else ""
    value = f"{row['value']:{sign}z.3f}"
    if row["low"] is not None:
        return f"{value} [{row['low']:z.3f}, {row['high']:z.3f}]"
    return f"{value} (too few for an interval)" if TOO_FEW in (row.get("note") or "") else value


def as_ratio(ratio: float, is_above_one: bool) -> str:
    """One that would read 1.00 says on which side of 1 it lies."""
    if f"{ratio:.2f}" == "1.00":
        return "just above" if is_above_one else "at or just below"
    return f"{ratio:.2f} times"


def as_chance(probability: float) -> str:
    """A forecast is never certain, so it never reads 0.00 or 1.00."""
    return "<0.01" if probability < 0.01 else ">0.99" if probability > 0.99 else f"{probability:.2f}"
