"""All that a forecast at one cutoff may see (rule 1)."""

from datetime import date
from functools import cached_property

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.dates import add_years
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.literature import Window
from qforecast_assets.literature.corpus.period import Period
from qforecast_assets.literature.papers.arxiv.earlier_versions import fetch_earlier_versions
from qforecast_assets.literature.papers.history import count_left_out
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables

RECENT_YEARS = 3
DERIVED_FROM_CORPUS = [tables.EMBEDDINGS, tables.FEATURE_TABLE, tables.TRAINING_ROWS, tables.PREDICTIONS]


class Past(Period):
    """The past window ending on a day, as the corpus has it now."""

    def __init__(self, study: StudyFolder, end: date) -> None:
        super().__init__(study, add_years(end, -study.settings.past_years), end)

    @cached_property
    def field_papers_recent(self) -> int:
        return self.literature.count_field(add_years(self.end, -RECENT_YEARS), self.end)


class RecordedPast(Past):
    """The past window that the `corpus` table lists. Papers that arrive later do not enter it."""

    def __init__(self, study: StudyFolder, cutoff: date) -> None:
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
        return self.literature.everything(subfield).as_listed(self.members.filter(subfield=subfield), self.end)


def record_past(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    """Fix which texts make up a cutoff's past window. After its first seal they never change."""
    store = study.store
    if not store.is_frozen(tables.CORPUS, [cutoff]):
        fetch_earlier_versions(study, cutoff)
        past = Past(study, cutoff)
        members = pl.concat(
            window.papers.select("paper_id", "version_id", "published", "dated").with_columns(subfield=pl.lit(name))
            for name, window in past.items()
        )
        summary = {
            "field_papers_recent": past.field_papers_recent,
            "basis": study.basis,
            "left_out": count_left_out(past.literature.history, past.after, cutoff),
            "undated": members.filter(pl.col("dated").is_null())["paper_id"].n_unique(),
        }
        outdates = [tables.QUESTIONS, tables.EVIDENCE, *DERIVED_FROM_CORPUS]
        for table, frame in ((tables.CORPUS, members), (tables.WINDOWS, pl.DataFrame([summary]))):
            store.write(table, [cutoff], frame, outdates, cutoff=cutoff)
    return store.read(tables.CORPUS, [cutoff])
