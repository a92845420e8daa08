"""Some items and the past papers that match them: all that their features may be computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.features.feature import Measure
from qforecast_assets.literature.papers.authors import names_in
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

# A telling word is in at least so many papers, and in under this share of them.
FEWEST_PAPERS, COMMONEST_SHARE = 5, 0.2


@dataclass(frozen=True)
class Matched:
    # With `question_id`, `question`, `source`, `query` and its counts.
    questions: pl.DataFrame
    # A row for each question and a column for each past paper, without the sources that are left out.
    matches: sparse.csr_array
    # The papers of the past window that are counted.
    past: Searchable
    horizon_years: int

    @cached_property
    def queries(self) -> list[Query]:
        return [Query.parse(text) for text in self.questions["query"]]

    @cached_property
    def in_titles(self) -> sparse.csr_array:
        """The matches that a title alone makes."""
        return sparse.csr_array(self.past.matching(self.queries, in_title=True).multiply(self.matches))

    @cached_property
    def words(self) -> sparse.csr_array:
        """A row for each paper, with a 1 for each telling word of its title and opening."""
        held = self.past.words_held
        papers = np.bincount(held.indices, minlength=held.shape[1])
        telling = (papers >= FEWEST_PAPERS) & (papers < COMMONEST_SHARE * len(self.past))
        return sparse.csr_array(held[:, np.flatnonzero(telling)], dtype=float)

    @cached_property
    def rarity(self) -> np.ndarray:
        return np.asarray(np.log(len(self.past) / self.words.sum(axis=0)))

    @cached_property
    def authors(self) -> sparse.csr_array:
        """A row for each paper, shared out equally among its authors."""
        names = self.past.papers.select(name=names_in(pl.col("authors"))).with_row_index("paper").explode("name")
        names = names.filter(pl.col("name") != "").unique(maintain_order=True)
        cells = names.select(1 / pl.len().over("paper"), "paper", pl.col("name").rank("dense") - 1)
        parts, papers, people = (column.to_numpy() for column in cells)
        return sparse.csr_array((parts, (papers, people)), (len(self.past), names["name"].n_unique()))

    def with_papers(self, measure: Measure) -> pl.DataFrame:
        return measure(self.questions.with_columns(subfield=pl.lit("field")), self.past.with_abstracts())
