"""What papers are about, as the weighted words of their titles and openings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import unit_rows
from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.literature.queries.index import BREAK
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import singular, words_of

# So many of an item's papers tell what it is about.
SAMPLE = 40


def in_order(past: Searchable) -> Searchable:
    """So that no sample and no sum depends on the order in which the papers came."""
    return replace(past, papers=past.papers.sort("paper_id"))


def sample_of(matches: sparse.csr_array, most: int = SAMPLE) -> sparse.csr_array:
    """At most so many papers of each row, evenly spread."""
    sizes = np.diff(matches.indptr)
    taken = np.minimum(sizes, most)
    starts = np.concatenate([[0], np.cumsum(taken)])
    rows = np.repeat(np.arange(len(sizes)), taken)
    places = matches.indptr[rows] + (np.arange(len(rows)) - starts[rows]) * sizes[rows] // taken[rows]
    return sparse.csr_array((matches.data[places], matches.indices[places], starts), matches.shape)


@dataclass(frozen=True)
class Contents:
    # A row of length 1 for each paper, and a column for each word of the index.
    vectors: sparse.csr_array
    numbers: dict[str, int]
    weights: np.ndarray

    @classmethod
    def of(cls, past: Searchable) -> Self:
        held, numbers = past.words_held, past.index.numbers
        papers = np.bincount(held.indices, minlength=len(numbers))
        weights = np.where(papers > 1, np.log((len(past) + 1) / np.maximum(papers, 1)), 0).astype(np.float32)
        empty = pl.select(singular(pl.lit(pl.Series([*STOP_WORDS, "a", BREAK])))).to_series()
        weights[[numbers[word] for word in empty if word in numbers]] = 0
        vectors = sparse.csr_array((weights[held.indices], held.indices, held.indptr), held.shape, copy=True)
        vectors.eliminate_zeros()
        return cls(unit_rows(vectors), numbers, weights)

    def of_texts(self, texts: pl.Series) -> sparse.csr_array:
        """Other texts as such rows. A word that no past paper holds counts for nothing."""
        words = pl.select(words_of(pl.lit(texts.cast(pl.String).fill_null("")))).to_series().to_list()
        return unit_rows(self.holding(words) @ sparse.diags_array(self.weights))

    def holding(self, lists: Sequence[Sequence[str]]) -> sparse.csr_array:
        cells = [(row, self.numbers[word]) for row, words in enumerate(lists) for word in self.numbers.keys() & words]
        places = np.array(sorted(cells), int).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(cells)), tuple(places)), (len(lists), len(self.numbers)))

    def coherence(self, matches: sparse.csr_array, own_words: Sequence[Sequence[str]]) -> np.ndarray:
        """The mean cosine between two of a row's papers, apart from the words that they were chosen by.

        It is a multiple of the mean cosine between any two papers."""
        sample = sample_of(matches)
        sums = sample @ self.vectors
        # Twice the sum over pairs of papers, word by word.
        pairs = sums.power(2) - sample @ self.vectors.power(2)
        chosen_by = self.holding(own_words)
        sizes = np.diff(sample.indptr)
        cosines = (pairs.sum(axis=1) - (pairs * chosen_by).sum(axis=1)) / np.maximum(sizes * (sizes - 1), 1)
        return np.asarray(cosines / max(np.square(self.vectors.mean(axis=0)).sum(), 1e-9), float)
