"""What may be said about an import."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Options:
    name: str | None = None
    instrument: str | None = None
    cutoff: date | None = None
    horizon_years: int | None = None
    forecasts: Sequence[str] = ()
    train: bool = False
    # The target that its probabilities are of.
    outcome: str | None = None
