"""TF-IDF search over the papers of one window."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.scratch import Keep, compute_now, kept_array
from qforecast_assets.common.text.terms import TermCounts

MAX_TERMS = 50_000
BLOCK_CELLS = 2_000_000


def blocks(queries: int, papers: int) -> Iterator[slice]:
    """Slices of the queries small enough that no step holds an all-pairs matrix."""
    step = max(1, BLOCK_CELLS // max(papers, 1))
    return (slice(start, min(start + step, queries)) for start in range(0, queries, step))


def top(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and values of each row's largest scores, best first."""
    if scores.shape[1] > count:
        chosen = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    else:
        chosen = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    order = np.argsort(-np.take_along_axis(scores, chosen, axis=1), axis=1, kind="stable")
    positions = np.take_along_axis(chosen, order, axis=1)
    return positions, np.take_along_axis(scores, positions, axis=1)


def row_means(values: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to average, as in an empty window."""
    return values.sum(axis=1) / max(values.shape[1], 1)


def by_block(queries: int, papers: int, summarise: Callable[[slice], dict[str, np.ndarray]]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(summarise(rows)) for rows in blocks(queries, papers)])


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Sublinear counts times IDF."""
    values = np.log(counts.data, dtype=float)
    values += 1
    values *= idf[counts.indices]
    return with_values(counts, values)


def row_lengths(matrix: sparse.csr_array) -> np.ndarray:
    return np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))


def divide_rows(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    by_cell = np.repeat(np.maximum(divisors, 1e-12), np.diff(matrix.indptr))
    return with_values(matrix, np.divide(matrix.data, by_cell, out=by_cell))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return divide_rows(matrix, row_lengths(matrix))


def presence(counts: sparse.csr_array) -> sparse.csr_array:
    return with_values(counts, np.ones(counts.nnz))


def idf_of(frequency: np.ndarray, papers: int) -> np.ndarray:
    return np.log((1 + papers) / (1 + frequency)) + 1


class Index:
    def __init__(self, counts: TermCounts, keep: Keep = compute_now, idf: np.ndarray | None = None) -> None:
        """With the texts' own weights, unless a seal has fixed others."""
        self.counts, self.keep, self.frequency = counts, keep, counts.frequency
        if idf is None:
            kept = self.frequency > 0
            if kept.sum() > MAX_TERMS:
                kept[np.argsort(-self.frequency, kind="stable")[MAX_TERMS:]] = False
            idf = idf_of(self.frequency, len(counts)) * kept
        self.idf = idf

    @cached_property
    def lengths(self) -> np.ndarray:
        return kept_array(self.keep, "lengths", lambda: row_lengths(weigh(self.counts.matrix, self.idf)))

    def vectors(self, texts: TermCounts | None = None) -> sparse.csr_array:
        """Unit TF-IDF vectors of the indexed texts, or of others."""
        return unit_rows(weigh(self.counts.matrix if texts is None else texts.onto(self.counts.vocabulary), self.idf))


class Search:
    """Some questions against an index. Only the columns of the questions' own terms are touched."""

    def __init__(self, index: Index, queries: TermCounts) -> None:
        self.index, self.queries = index, queries
        known, positions = index.counts.positions_of(queries.vocabulary)
        self.idf = np.zeros(len(queries.vocabulary))
        self.idf[known] = index.idf[positions]
        self.papers = index.counts.onto(queries.vocabulary)

    @cached_property
    def query_vectors(self) -> sparse.csr_array:
        return unit_rows(weigh(self.queries.matrix, self.idf))

    @cached_property
    def weighted_postings(self) -> sparse.csr_array:
        return divide_rows(weigh(self.papers, self.idf), self.index.lengths).T.tocsr()

    @cached_property
    def postings(self) -> sparse.csr_array:
        return presence(self.papers).T.tocsr()

    def cosine(self, rows: slice) -> np.ndarray:
        return (self.query_vectors[rows] @ self.weighted_postings).toarray()

    def cosines(self) -> Iterator[np.ndarray]:
        """The same, one question at a time. Over a whole field this takes about half as long as a sparse product."""
        queries, postings = self.query_vectors, self.weighted_postings
        starts = postings.indptr.tolist()
        for first, last in pairwise(queries.indptr.tolist()):
            totals = np.zeros(postings.shape[1])
            for term, weight in zip(queries.indices[first:last].tolist(), queries.data[first:last], strict=True):
                cells = slice(starts[term], starts[term + 1])
                np.add.at(totals, postings.indices[cells], weight * postings.data[cells])
            yield totals
