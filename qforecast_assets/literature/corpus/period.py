"""Every subfield's window over one span of days."""

from datetime import date
from functools import cached_property

import polars as pl

from qforecast_assets.common.scratch import cached_frames
from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.literature.corpus.literature import Literature, Window
from qforecast_assets.study.folder import StudyFolder


class Period:
    """Subfields load on first use."""

    def __init__(self, study: StudyFolder, after: date, end: date) -> None:
        self.study, self.after, self.end = study, after, end
        self.literature = Literature(study)
        self._windows: dict[str, Window] = {}

    def __getitem__(self, subfield: str) -> Window:
        if subfield not in self._windows:
            self._windows[subfield] = self.select(subfield)
        return self._windows[subfield]

    def select(self, subfield: str) -> Window:
        return self.literature.window(subfield, self.after, self.end)

    def items(self) -> list[tuple[str, Window]]:
        return [(subfield, self[subfield]) for subfield in self.study.field.subfields]

    @property
    def identity(self) -> object:
        """Changes whenever the papers do."""
        return self.literature.state

    @cached_property
    def rarity(self) -> Rarity:
        def count() -> list[pl.DataFrame]:
            stems = [window.stems for _, window in self.items()]
            each = pl.concat(pl.DataFrame({"stem": s.vocabulary, "papers": s.frequency}) for s in stems)
            return [each.group_by("stem").sum(), pl.DataFrame({"papers": [sum(map(len, stems))]})]

        frequencies, total = cached_frames(self.study.root, f"rarity-{self.after}-{self.end}", self.identity, count)
        return Rarity(frequencies, total.item())
