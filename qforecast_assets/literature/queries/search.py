"""A span's papers, to be searched by query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, reduce
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.literature.papers.dates import ages_on, published_between
from qforecast_assets.literature.queries.index import WordIndex
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.words import words_of


@dataclass(frozen=True)
class Searchable:
    # With `paper_id`, `version_id`, `title`, `authors`, `venue`, their dates, and their `row` in the index.
    papers: pl.DataFrame
    # It may hold other texts too, also later ones. Nothing may be learnt from those (rule 1).
    index: WordIndex
    end: date
    # Gives the abstracts of some of the papers' rows, in their order.
    abstracts: Callable[[pl.DataFrame], pl.Series] = lambda papers: papers["abstract"]

    @classmethod
    def of(cls, papers: pl.DataFrame) -> Self:
        """From rows that hold their abstracts."""
        return cls(papers.with_row_index("row"), WordIndex.of(papers), date.max)

    def between(self, after: date, through: date) -> Self:
        return replace(self, papers=self.papers.filter(published_between(after, through)), end=through)

    def where(self, condition: pl.Expr) -> Self:
        return replace(self, papers=self.papers.filter(condition))

    def with_abstracts(self) -> pl.DataFrame:
        return self.papers.with_columns(abstract=self.abstracts(self.papers))

    def __len__(self) -> int:
        return len(self.papers)

    @cached_property
    def ages(self) -> np.ndarray:
        return ages_on(self.end, self.papers)

    @cached_property
    def position_of_row(self) -> np.ndarray:
        positions = np.full(len(self.index), -1)
        positions[self.papers["row"].to_numpy()] = np.arange(len(self))
        return positions

    @cached_property
    def words_held(self) -> sparse.csr_array:
        """A row for each paper and a column for each word of the index."""
        index = self.index
        rows = np.ones(len(index.words), bool), index.words, np.append(0, index.ends).astype(np.int32)
        held = sparse.csr_array(rows, (len(index), len(index.vocabulary)))[self.papers["row"].to_numpy()]
        held.sum_duplicates()
        return held

    def holding(self, words: Sequence[str], in_title: bool = False) -> np.ndarray:
        """The positions of the papers that hold a phrase, whose words are as `words_of` gives them."""
        positions = self.position_of_row[self.index.holding(words, in_title)]
        return np.sort(positions[positions >= 0])

    def matching(self, queries: Sequence[Query], in_title: bool = False) -> sparse.csr_array:
        """A row for each query and a column for each paper, with 1 where it matches."""
        phrases = pl.Series(
            sorted({phrase for query in queries for group in query.groups for phrase in group}), dtype=pl.String
        )
        split = pl.select(words_of(pl.lit(phrases))).to_series().to_list()
        holders = {phrase: self.holding(words, in_title) for phrase, words in zip(phrases, split, strict=True)}

        def matches(query: Query) -> np.ndarray:
            groups = (reduce(np.union1d, (holders[phrase] for phrase in group)) for group in query.groups)
            return reduce(lambda one, other: np.intersect1d(one, other, assume_unique=True), groups)

        rows = [np.empty(0, np.int64), *map(matches, queries)]
        columns = np.concatenate(rows)
        starts = np.cumsum(list(map(len, rows)))
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(queries), len(self)))
