"""Papers of a span of days, with their term counts."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from qforecast_assets.common.scratch import Keep, compute_now
from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import Index, idf_of
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.literature.papers.dates import ages_on

OLDEST_FIRST = ["published", "paper_id", "version_id"]
# All that a plug-in sees of a paper.
PUBLIC_COLUMNS = ["paper_id", "title", "abstract", "authors", "published"]


def paper_text() -> pl.Expr:
    return pl.concat_str("title", "abstract", separator=". ").alias("text")


@dataclass(frozen=True)
class Window:
    """The papers of a subfield, or of the whole field, in a span of days, oldest first."""

    papers: pl.DataFrame
    counts: TermCounts
    end: date
    keep: Keep = compute_now

    def __len__(self) -> int:
        return len(self.papers)

    def where(self, keep: pl.Expr, end: date | None = None) -> Window:
        positions = np.flatnonzero(self.papers.select(keep).to_series().to_numpy())
        return Window(self.papers[positions], self.counts.rows(positions), end or self.end)

    def as_listed(self, members: pl.DataFrame, end: date) -> Window:
        """These versions, under the ids and dates that they had when they were listed."""
        span = pl.col("published") - pl.col("published_from")
        papers = self.papers.with_row_index("position").with_columns(span=span).drop("paper_id", "published")
        listed = papers.join(members["version_id", "paper_id", "published"], on="version_id")
        listed = listed.with_columns(pl.col("published").fill_null(pl.col("stated"))).sort(OLDEST_FIRST)
        listed = listed.with_columns(published_from=pl.col("published") - pl.col("span"))
        return Window(listed.drop("position", "span"), self.counts.rows(listed["position"].to_numpy()), end)

    @cached_property
    def texts(self) -> pl.Series:
        return self.papers.select(paper_text()).to_series()

    @cached_property
    def ages(self) -> np.ndarray:
        return ages_on(self.end, self.papers)

    @cached_property
    def index(self) -> Index:
        return Index(self.counts, self.keep)

    @cached_property
    def stems(self) -> TermCounts:
        return TermCounts.from_frames(self.keep("stems", lambda: self.counts.stemmed.to_frames()))

    @cached_property
    def rarity(self) -> Rarity:
        stems = self.stems.vocabulary
        counts = {"stem": stems, "papers": self.stems.frequency, "titles": self.title_stems.frequency_of(stems)}
        return Rarity(pl.DataFrame(counts), len(self))

    @cached_property
    def stem_index(self) -> Index:
        """With every stem, since in a whole field the rarest are those that name a subject."""
        return Index(
            self.stems,
            lambda name, compute: self.keep(f"stem-{name}", compute),
            idf_of(self.stems.frequency, len(self)),
        )

    @cached_property
    def title_stems(self) -> TermCounts:
        titles = self.papers["title"]
        return TermCounts.from_frames(self.keep("title-stems", lambda: count_terms(titles).stemmed.to_frames()))
