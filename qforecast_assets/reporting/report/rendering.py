"""Templates, with every value escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from qforecast_assets.common.estimates import TOO_FEW


def with_interval(row: Mapping[str, Any] | None, sign: str = "") -> str:
    if not row or row["value"] is None:
        return "undefined" if row else ""
    value = f"{row['value']:{sign}.3f}"
    if row["low"] is not None:
        return f"{value} [{row['low']:.3f}, {row['high']:.3f}]"
    return f"{value} (too few for an interval)" if TOO_FEW in (row.get("note") or "") else value


def render(template: str, **values: object) -> str:
    from qforecast_assets.reporting.report.latex import readable

    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"latex": readable, "interval": with_interval}
    return environment.get_template(template).render(values)
