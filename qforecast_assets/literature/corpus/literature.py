"""Each subfield's papers, tokenised once and then sliced into windows."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.common.scratch import cached_frames
from qforecast_assets.common.text.search import Index
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.literature.corpus.subfields import paper_text, refresh_subfields
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_HISTORY, VERSION_SUBFIELDS

OLDEST_FIRST = ["published", "paper_id", "version_id"]


@dataclass(frozen=True)
class Window:
    """One subfield's papers in a span of days, oldest first."""

    papers: pl.DataFrame
    counts: TermCounts
    end: date

    def __len__(self) -> int:
        return len(self.papers)

    def where(self, keep: pl.Expr, end: date | None = None) -> "Window":
        positions = np.flatnonzero(self.papers.select(keep).to_series().to_numpy())
        return Window(self.papers[positions], self.counts.rows(positions), end or self.end)

    def as_listed(self, members: pl.DataFrame, end: date) -> "Window":
        """These versions, under the ids and dates that they had when they were listed."""
        papers = self.papers.with_row_index("position").drop("paper_id", "published")
        listed = papers.join(members["version_id", "paper_id", "published"], on="version_id")
        listed = listed.with_columns(pl.col("published").fill_null(pl.col("stated"))).sort(OLDEST_FIRST)
        return Window(listed.drop("position"), self.counts.rows(listed["position"].to_numpy()), end)

    @cached_property
    def texts(self) -> pl.Series:
        return self.papers.select(paper_text()).to_series()

    @cached_property
    def ages(self) -> np.ndarray:
        """In years before the window's end."""
        return (np.datetime64(self.end) - self.papers["published"].to_numpy()).astype(float) / DAYS_PER_YEAR

    @cached_property
    def index(self) -> Index:
        return Index(self.counts)

    @property
    def stems(self) -> TermCounts:
        return self.counts.stemmed


class Literature:
    def __init__(self, study: StudyFolder) -> None:
        self.study = study
        # Changes whenever papers are added or the field file is edited.
        self.state = refresh_subfields(study)

    @cached_property
    def history(self) -> pl.DataFrame:
        return self.study.store.read_all(PAPER_HISTORY).drop("state")

    @property
    def publication_dates(self) -> pl.DataFrame:
        return self.history.select("paper_id", "published").unique("paper_id")

    def texts_of(self, versions: pl.DataFrame) -> pl.DataFrame:
        """Rows of the history with their texts. `stated` is the date that the stored row itself gives."""
        columns = ["version_id", "title", "abstract", "authors", "published AS stated"]
        return versions.join(fetch_versions(self.study, versions["version_id"], columns), on="version_id")

    def everything(self, subfield: str) -> Window:
        """Every stored version of the subfield's papers, of any date."""

        def tokenise() -> list[pl.DataFrame]:
            members = self.study.store.read_parts(VERSION_SUBFIELDS, self.state).filter(subfield=subfield)
            papers = self.texts_of(self.history.join(members, on="version_id", how="semi")).sort(OLDEST_FIRST)
            return [papers, *count_terms(papers.select(paper_text()).to_series()).to_frames()]

        papers, *counts = cached_frames(self.study.root, f"papers-{subfield}", self.state, tokenise)
        return Window(papers, TermCounts.from_frames(counts), date.max)

    def window(self, subfield: str, after: date, through: date) -> Window:
        return self.everything(subfield).where(current_between(after, through), end=through)

    def count_field(self, after: date, through: date) -> int:
        return int(self.history.select(current_between(after, through).sum()).item())
