"""Texts as sparse term counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

TOKEN = r"\w\w+"
STOP_WORDS = (Path(__file__).parent / "stop_words.txt").read_text(encoding="utf-8").split()
CHUNK_TEXTS = 20_000


@dataclass(frozen=True)
class TermCounts:
    """The vocabulary is sorted, so sums over a text's terms never depend on which other texts exist."""

    vocabulary: pl.Series
    matrix: sparse.csr_array

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @cached_property
    def frequency(self) -> np.ndarray:
        """How many texts hold each term."""
        return np.bincount(self.matrix.indices, minlength=len(self.vocabulary))

    def rows(self, positions: np.ndarray | slice) -> TermCounts:
        return TermCounts(self.vocabulary, self.matrix[positions])

    def without_unused_terms(self) -> TermCounts:
        used = self.vocabulary.gather(np.flatnonzero(self.frequency))
        return TermCounts(used, self.onto(used))

    def positions_of(self, terms: pl.Series) -> tuple[np.ndarray, np.ndarray]:
        """Which of the terms are in the vocabulary, and where."""
        if self.vocabulary.is_empty() or terms.is_empty():
            return np.empty(0, int), np.empty(0, int)
        near = np.minimum(self.vocabulary.search_sorted(terms).to_numpy(), len(self.vocabulary) - 1)
        known = np.flatnonzero((self.vocabulary.gather(near) == terms).to_numpy())
        return known, near[known]

    def frequency_of(self, terms: pl.Series) -> np.ndarray:
        known, positions = self.positions_of(terms)
        frequency = np.zeros(len(terms), int)
        frequency[known] = self.frequency[positions]
        return frequency

    def onto(self, vocabulary: pl.Series) -> sparse.csr_array:
        """The same texts, counted over another sorted vocabulary."""
        theirs, ours = self.positions_of(vocabulary)
        kept = self.matrix[:, ours]
        columns = theirs.astype(kept.indices.dtype)[kept.indices]
        return sparse.csr_array((kept.data, columns, kept.indptr), (len(self), len(vocabulary)))

    @cached_property
    def stemmed(self) -> TermCounts:
        from Stemmer import Stemmer

        used = np.flatnonzero(self.frequency)
        stems = pl.Series(Stemmer("english", 0).stemWords(self.vocabulary.gather(used).to_list()), dtype=pl.String)
        vocabulary, column = stems.unique().sort(), np.zeros(len(self.vocabulary), np.int32)
        column[used] = stems.rank("dense").to_numpy() - 1
        parts = self.matrix.data.copy(), column[self.matrix.indices], self.matrix.indptr.copy()
        merged = sparse.csr_array(parts, (len(self), len(vocabulary)))
        merged.sum_duplicates()
        return TermCounts(vocabulary, merged)

    def to_frames(self) -> list[pl.DataFrame]:
        return [pl.DataFrame({"term": self.vocabulary, "frequency": self.frequency}), *sparse_to_frames(self.matrix)]

    @classmethod
    def from_frames(cls, frames: Sequence[pl.DataFrame]) -> Self:
        terms, *cells = frames
        counts = cls(terms["term"], sparse_from_frames(cells, len(terms)))
        # This fills the cached property, which would otherwise read every cell.
        vars(counts)["frequency"] = terms["frequency"].to_numpy()
        return counts


def sparse_to_frames(matrix: sparse.csr_array) -> list[pl.DataFrame]:
    return [pl.DataFrame({"value": matrix.data, "column": matrix.indices}), pl.DataFrame({"start": matrix.indptr})]


def sparse_from_frames(frames: Sequence[pl.DataFrame], columns: int) -> sparse.csr_array:
    """Read-only, since it shares the frames' memory."""
    cells, rows = frames
    return sparse.csr_array(tuple(column.to_numpy() for column in (*cells, *rows)), (len(rows) - 1, columns))


def count_terms(texts: pl.Series, stop_words: list[str] = STOP_WORDS, token: str = TOKEN) -> TermCounts:
    if len(texts) > CHUNK_TEXTS:
        return stack(
            [
                count_terms(texts.slice(start, CHUNK_TEXTS), stop_words, token)
                for start in range(0, len(texts), CHUNK_TEXTS)
            ]
        )
    words = pl.col("text").str.to_lowercase().str.extract_all(token)
    tokens = pl.LazyFrame({"text": texts.cast(pl.String)}).select(words).with_row_index().explode("text").collect()
    found = tokens["text"].unique().drop_nulls()
    vocabulary = found.filter(~found.is_in(pl.Series(stop_words, dtype=pl.String).implode())).sort()
    columns = vocabulary.to_frame("text").with_row_index("column")
    cells = tokens.join(columns, on="text")
    places = cells["index"].cast(pl.Int32).to_numpy(), cells["column"].cast(pl.Int32).to_numpy()
    matrix = sparse.csr_array((np.ones(len(cells), np.float32), places), (len(texts), len(vocabulary)))
    return TermCounts(vocabulary, matrix)


def stack(chunks: Sequence[TermCounts]) -> TermCounts:
    vocabulary = pl.concat([chunk.vocabulary for chunk in chunks]).unique().sort()
    return TermCounts(vocabulary, sparse.vstack([chunk.onto(vocabulary) for chunk in chunks], format="csr"))
