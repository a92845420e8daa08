"""How much each term of a question counts."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import divide_rows, idf_of, with_values
from qforecast_assets.common.text.terms import TermCounts


@dataclass(frozen=True)
class Rarity:
    """How many papers hold each stem. All subfields count together, or a subfield's own subject would weigh nothing."""

    frequencies: pl.DataFrame
    papers: int

    def shares(self, stems: TermCounts, ignored: Collection[str] = ()) -> sparse.csr_array:
        """Each distinct stem's share of its question's IDF. One that no paper holds counts most."""
        known = stems.vocabulary.to_frame("stem").join(self.frequencies, on="stem", how="left", maintain_order="left")
        idf = idf_of(known["papers"].fill_null(0).to_numpy(), self.papers)
        if ignored:
            idf[stems.vocabulary.is_in(list(ignored)).to_numpy()] = 0
        weights = with_values(stems.matrix, idf[stems.matrix.indices])
        return divide_rows(weights, weights.sum(axis=1))
