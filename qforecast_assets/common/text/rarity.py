"""How much each term of a question counts."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import divide_rows, idf_of, with_values
from qforecast_assets.common.text.terms import TermCounts

USUAL_IN_TITLES, PRIOR_PAPERS = 0.25, 4


@dataclass(frozen=True)
class Rarity:
    """How many papers hold each stem. All subfields count together, or a subfield's own subject would weigh nothing."""

    # stem, and the numbers of `papers` and of `titles` that hold it
    frequencies: pl.DataFrame
    papers: int

    def of(self, stems: TermCounts, column: str) -> np.ndarray:
        known = stems.vocabulary.to_frame("stem").join(self.frequencies, on="stem", how="left", maintain_order="left")
        return known[column].fill_null(0).to_numpy()

    def shares(self, stems: TermCounts, ignored: Collection[str] = ()) -> sparse.csr_array:
        """Each distinct stem's share of its question's IDF. One that no paper holds counts most."""
        return as_shares(stems, idf_of(self.of(stems, "papers"), self.papers), ignored)

    def naming_shares(self, stems: TermCounts, ignored: Collection[str]) -> sparse.csr_array:
        """The same, times how often a stem that is used is in the title. "Moon" names a subject, and "huge" none."""
        papers = self.of(stems, "papers")
        in_titles = (self.of(stems, "titles") + USUAL_IN_TITLES * PRIOR_PAPERS) / (papers + PRIOR_PAPERS)
        return as_shares(stems, idf_of(papers, self.papers) * in_titles, ignored)


def as_shares(stems: TermCounts, weights: np.ndarray, ignored: Collection[str]) -> sparse.csr_array:
    if ignored:
        weights[stems.vocabulary.is_in(list(ignored)).to_numpy()] = 0
    each = with_values(stems.matrix, weights[stems.matrix.indices])
    return divide_rows(each, each.sum(axis=1))
