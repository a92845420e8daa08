"""Each subfield's papers, tokenised once and then sliced into windows."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from qforecast_assets.corpus.subfields import paper_text, refresh_subfields
from qforecast_assets.papers.versions import fetch_versions, version_spans
from qforecast_assets.storage.derived import remember
from qforecast_assets.storage.tables import VERSION_SUBFIELDS
from qforecast_assets.study.dates import DAYS_PER_YEAR
from qforecast_assets.study.folder import Study
from qforecast_assets.text.search import Index
from qforecast_assets.text.terms import TermCounts, count_terms

COLUMNS = ["version_id", "paper_id", "title", "abstract", "authors", "published", "revised", "version_dates"]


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


def current_between(after: date, through: date) -> pl.Expr:
    """Papers first published in a span, each in the version that was current at its end."""
    current = (pl.col("valid_from") <= through) & (pl.col("valid_until") > through)
    return (
        pl.col("published").is_between(after, through, closed="right")
        & current
        & ~pl.col("withdrawn")
        & ~pl.col("misdated")
    )


class Literature:
    def __init__(self, study: Study) -> None:
        self.study = study
        # Changes whenever papers are added or the field file is edited.
        self.state = refresh_subfields(study)

    @cached_property
    def spans(self) -> pl.DataFrame:
        return remember(self.study.root, "spans", self.state, lambda: [version_spans(self.study)])[0]

    @property
    def publication_dates(self) -> pl.DataFrame:
        return self.spans.filter(~pl.col("misdated")).select("paper_id", "published").unique()

    def everything(self, subfield: str) -> Window:
        """Every stored version of the subfield's papers, of any date."""

        def tokenise() -> list[pl.DataFrame]:
            members = self.study.store.read_parts(VERSION_SUBFIELDS, self.state).filter(subfield=subfield)
            papers = fetch_versions(self.study, members["version_id"], COLUMNS)
            papers = papers.join(self.spans.drop("paper_id", "published", "revised"), on="version_id")
            papers = papers.sort("published", "paper_id", "version_id")
            return [papers, *count_terms(papers.select(paper_text()).to_series()).to_frames()]

        papers, *counts = remember(self.study.root, f"subfield-{subfield}", self.state, tokenise)
        return Window(papers, TermCounts.from_frames(counts), date.max)

    def window(self, subfield: str, after: date, through: date) -> Window:
        return self.everything(subfield).where(current_between(after, through), end=through)

    def count_field(self, after: date, through: date) -> int:
        return int(self.spans.select(current_between(after, through).sum()).item())
