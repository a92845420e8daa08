"""Every subfield's window over one span of days."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

import polars as pl

from qforecast_assets.common.scratch import Keep, compute_now
from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.field import Field

RECENT_YEARS = 3
# Stands for every paper, in a subfield or not. No subfield can have this name.
WHOLE_FIELD = "_field"


@dataclass(kw_only=True)
class Period:
    field: Field
    after: date
    end: date
    # Gives a subfield's window. It is called on first use.
    select: Callable[[str], Window]
    keep: Keep = compute_now

    def __post_init__(self) -> None:
        self.select = cache(self.select)

    def __getitem__(self, subfield: str) -> Window:
        return self.select(subfield)

    def items(self) -> list[tuple[str, Window]]:
        return [(subfield, self[subfield]) for subfield in self.field.subfields]

    def weights(self, subfield: str) -> tuple[Window, Rarity]:
        """What a pairing of a question and a paper is measured by."""
        return self[subfield], self[subfield].rarity if subfield == WHOLE_FIELD else self.rarity

    @cached_property
    def rarity(self) -> Rarity:
        def count() -> list[pl.DataFrame]:
            windows = [window for _, window in self.items()]
            each = pl.concat(window.rarity.frequencies for window in windows)
            return [each.group_by("stem").sum(), pl.DataFrame({"papers": [sum(map(len, windows))]})]

        frequencies, total = self.keep(f"rarity-{self.after}-{self.end}", count)
        return Rarity(frequencies, total.item())


@dataclass(kw_only=True)
class Past(Period):
    """All that a forecast at one cutoff may see (rule 1)."""

    # Changes whenever the papers do.
    identity: str
    years: int
    horizon_years: int
    # Papers of the whole field in the last RECENT_YEARS.
    field_papers_recent: int
    select_latest: Callable[[], Window]

    @cached_property
    def latest(self) -> Window:
        """The whole field in its last years, as many as an outcome window has."""
        return self.select_latest()
