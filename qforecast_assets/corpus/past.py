"""All that a forecast at one cutoff may see (rule 1)."""

from datetime import date
from functools import cached_property

import polars as pl

from qforecast_assets.corpus.literature import Literature, Window
from qforecast_assets.errors import QforecastError
from qforecast_assets.storage import tables
from qforecast_assets.storage.canonical import sha256
from qforecast_assets.storage.derived import remember
from qforecast_assets.study.dates import add_years
from qforecast_assets.study.folder import Study

RECENT_YEARS = 3
DERIVED_FROM_CORPUS = [tables.EMBEDDINGS, tables.FEATURE_TABLE, tables.TRAINING_ROWS, tables.PREDICTIONS]


class Past:
    """The past window ending on a day, as the corpus has it now. Subfields load on first use."""

    def __init__(self, study: Study, end: date) -> None:
        self.study, self.end = study, end
        self.literature = Literature(study)
        self._windows: dict[str, Window] = {}

    def __getitem__(self, subfield: str) -> Window:
        if subfield not in self._windows:
            self._windows[subfield] = self.select(subfield)
        return self._windows[subfield]

    def select(self, subfield: str) -> Window:
        return self.literature.window(
            subfield, add_years(self.end, -self.study.settings.past_years), self.end
        )

    def items(self) -> list[tuple[str, Window]]:
        return [(subfield, self[subfield]) for subfield in self.study.field.subfields]

    @cached_property
    def stem_frequencies(self) -> tuple[pl.DataFrame, int]:
        """How many papers of all the subfields hold each stem, and how many papers there are."""

        def count() -> list[pl.DataFrame]:
            indexes = [window.stem_index for _, window in self.items()]
            stems = pl.concat(
                pl.DataFrame({"stem": index.counts.vocabulary, "papers": index.frequency})
                for index in indexes
            )
            return [
                stems.group_by("stem").sum(),
                pl.DataFrame({"papers": [sum(len(index.counts) for index in indexes)]}),
            ]

        stems, total = remember(self.study.root, f"stems-{self.end}", self.identity, count)
        return stems, total.item()

    @property
    def identity(self) -> object:
        return [self.literature.state, self.study.basis]

    @cached_property
    def field_papers_recent(self) -> int:
        return self.literature.count_field(add_years(self.end, -RECENT_YEARS), self.end)


class RecordedPast(Past):
    """The past window that the `corpus` table lists. Papers that arrive later do not enter it."""

    def __init__(self, study: Study, cutoff: date) -> None:
        super().__init__(study, cutoff)
        study.require_sealed_settings()
        self.members = study.store.read(tables.CORPUS, [cutoff])
        summary = study.store.read(tables.WINDOWS, [cutoff]).row(0, named=True)
        if summary["basis"] != study.basis:
            raise QforecastError(f"The settings have changed. Materialise the corpus of {cutoff} again.")
        self.field_papers_recent = summary["field_papers_recent"]

    @property
    def identity(self) -> object:
        return [self.study.basis, sha256(self.members["version_id"].str.join().item().encode())]

    def select(self, subfield: str) -> Window:
        listed = self.members.filter(subfield=subfield)["version_id"].implode()
        return self.literature.everything(subfield).where(pl.col("version_id").is_in(listed), end=self.end)


def record_past(study: Study, cutoff: date) -> pl.DataFrame:
    """Fix which texts make up a cutoff's past window. After its first seal they never change."""
    store = study.store
    if not store.is_frozen(tables.CORPUS, [cutoff]):
        past = Past(study, cutoff)
        members = tables.CORPUS.conform(
            pl.concat(
                [
                    window.papers.select("paper_id", "version_id").with_columns(subfield=pl.lit(name))
                    for name, window in past.items()
                ]
            ),
            cutoff=cutoff,
        )
        summary = tables.WINDOWS.conform(
            pl.DataFrame({"field_papers_recent": [past.field_papers_recent]}),
            cutoff=cutoff,
            basis=study.basis,
        )
        for table, frame in ((tables.CORPUS, members), (tables.WINDOWS, summary)):
            store.write(
                table, [cutoff], frame, outdates=[tables.QUESTIONS, tables.EVIDENCE, *DERIVED_FROM_CORPUS]
            )
    return store.read(tables.CORPUS, [cutoff])
