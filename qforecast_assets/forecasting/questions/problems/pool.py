"""A window's statements, with their words and vectors."""

import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import norm

from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.open_questions.words import CONTRASTS
from qforecast_assets.forecasting.questions.problems.key_words import ASKED_ABOUT, GENERIC, key_words
from qforecast_assets.forecasting.questions.screening import names_year_after
from qforecast_assets.literature.embeddings.embedder import unit
from qforecast_assets.literature.papers.authors import count_groups, names_in
from qforecast_assets.literature.queries.index import WordIndex
from qforecast_assets.literature.queries.search import Searchable

Embed = Callable[[Sequence[str]], np.ndarray]
# Rows of a pool.
Group = list[int]
WORD_COLUMNS = "words", "sentence_words", "title_words"
TINY = 1e-4


@dataclass(frozen=True)
class Pool:
    # Oldest first, with each one's `paper`, a position in the window.
    rows: pl.DataFrame
    vectors: np.ndarray
    vocabulary: list[str]
    # Which key words each statement has in its text, in its sentence, and in its paper's title.
    words: sparse.csr_array
    in_sentence: sparse.csr_array
    in_title: sparse.csr_array

    @classmethod
    def of(cls, statements: pl.DataFrame, past: Searchable, embed: Embed, names: Synonyms) -> Self:
        papers = past.papers.select("version_id", "paper_id", "published", "title", "authors").with_row_index("paper")
        rows = (
            statements.join(papers, on="version_id")
            .filter(~names_year_after(past.end.year))
            .sort("published", "paper_id", "version_id", "position")
        )
        parts = [in_full(rows[column], names) for column in WORD_COLUMNS]
        vocabulary = pl.concat(part["word"] for part in parts).unique().sort()

        def matrix(cells: pl.DataFrame) -> sparse.csr_array:
            places = cells["row"].to_numpy(), vocabulary.search_sorted(cells["word"]).to_numpy()
            return sparse.csr_array((np.ones(len(cells), np.float32), places), (len(rows), len(vocabulary)))

        vectors = embed(rows["text"].to_list()) if len(rows) else np.empty((0, 1), np.float32)
        return cls(rows, vectors, vocabulary.to_list(), *map(matrix, parts))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def words_around(self) -> sparse.csr_array:
        return sparse.csr_array((self.words + self.in_sentence + self.in_title).sign())

    @cached_property
    def rarity(self) -> np.ndarray:
        holders = np.bincount(self.words_around.indices, minlength=len(self.vocabulary))
        return np.asarray(np.log((len(self) + 10) / (holders + 5)), np.float32)

    @cached_property
    def word_shares(self) -> sparse.csr_array:
        """Each word's share of its text, by rarity."""
        return scaled(self.words * self.rarity, 1)

    @cached_property
    def subject_shares(self) -> sparse.csr_array:
        """The same, with next to no weight for a word that names no subject."""
        weights = self.rarity.copy()
        weights[sorted(self.aspects | self.generic)] *= TINY
        return scaled(self.words * weights, 1)

    @cached_property
    def unit_words(self) -> sparse.csr_array:
        return scaled(self.words_around * self.rarity, 2)

    @cached_property
    def vectors_from_average(self) -> np.ndarray:
        """In a narrow field all statements are much alike, until what they all share is taken away."""
        return unit(self.vectors - self.vectors.mean(axis=0)) if len(self) else self.vectors

    @cached_property
    def papers(self) -> np.ndarray:
        return self.rows["paper"].to_numpy()

    @cached_property
    def kinds(self) -> list[str]:
        return self.rows["kind"].to_list()

    @cached_property
    def texts(self) -> list[str]:
        return self.rows["text"].to_list()

    @cached_property
    def sentences(self) -> list[str]:
        return self.rows["sentence"].to_list()

    @cached_property
    def sentence_index(self) -> WordIndex:
        return WordIndex.of(self.rows.select(title="sentence", abstract=pl.lit("")))

    @cached_property
    def own_words(self) -> list[str]:
        return self.rows["words"].to_list()

    @cached_property
    def sentence_words(self) -> list[str]:
        return self.rows["sentence_words"].to_list()

    @cached_property
    def questions(self) -> list[str | None]:
        return self.rows["question"].to_list()

    @cached_property
    def is_guessed(self) -> np.ndarray:
        return self.rows["is_guessed"].to_numpy()

    @cached_property
    def stands_alone(self) -> np.ndarray:
        return self.rows["stands_alone"].to_numpy()

    @cached_property
    def authors(self) -> list[list[str] | None]:
        return self.rows.select(names_in(pl.col("authors"))).to_series().to_list()

    @cached_property
    def word_sets(self) -> list[frozenset[int]]:
        return rows_as_sets(self.words)

    @cached_property
    def title_sets(self) -> list[frozenset[int]]:
        return rows_as_sets(self.in_title)

    @cached_property
    def around_sets(self) -> list[frozenset[int]]:
        return rows_as_sets(self.words_around)

    @cached_property
    def holders(self) -> list[frozenset[int]]:
        """For each word, the statements whose sentence or title has it."""
        return rows_as_sets(self.words_around.T.tocsr())

    @cached_property
    def rarities(self) -> list[float]:
        return list(self.rarity.tolist())

    @cached_property
    def contrasts(self) -> frozenset[int]:
        return self.numbers_of(CONTRASTS)

    @cached_property
    def aspects(self) -> frozenset[int]:
        return self.numbers_of(ASKED_ABOUT)

    @cached_property
    def generic(self) -> frozenset[int]:
        return self.numbers_of(GENERIC - CONTRASTS)

    def numbers_of(self, words: Set[str]) -> frozenset[int]:
        return frozenset(number for number, word in enumerate(self.vocabulary) if word in words)

    def subject_of(self, row: int) -> frozenset[int]:
        return self.word_sets[row] - self.aspects - self.generic or self.word_sets[row]

    def rarest(self, row: int) -> int:
        """The word that says most about its subject."""
        return max(sorted(self.subject_of(row)), key=self.rarities.__getitem__)

    def asks_what_is_so(self, row: int) -> bool:
        """And not how to do something. One word then changes the question: the origin of this, or of that."""
        return not (self.questions[row] or "").startswith("How can")

    def count_with(self, words: Set[int]) -> int:
        return len(frozenset.intersection(*sorted((self.holders[word] for word in words), key=len)))

    def weight(self, words: Set[int]) -> float:
        return math.fsum(self.rarities[word] for word in words)

    def share(self, words: Set[int], others: Set[int]) -> float:
        """How much of their weight is among the others."""
        return self.weight(words & others) / self.weight(words) if words else 0

    def centre(self, members: Sequence[int]) -> np.ndarray:
        total = self.vectors[list(members)].sum(axis=0)
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12))

    def groups(self, members: Sequence[int]) -> int:
        """How many independent groups of authors make these statements."""
        return count_groups(list({self.papers[row]: self.authors[row] for row in members}.values()))


def scaled(matrix: sparse.sparray, order: int) -> sparse.csr_array:
    """So that each row has a norm of one."""
    lengths = np.maximum(norm(sparse.csr_array(matrix), order, axis=1), TINY**2)
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ matrix)


def rows_as_sets(matrix: sparse.csr_array) -> list[frozenset[int]]:
    columns = matrix.indices.tolist()
    return [frozenset(columns[begin:end]) for begin, end in pairwise(matrix.indptr.tolist())]


def in_full(words: pl.Series, names: Synonyms) -> pl.DataFrame:
    """A row for each word of each statement, with the long form's words for an abbreviation that its paper left so."""
    long_forms = {
        key[0]: key_words(long) for short, long in names.long_forms.items() if len(key := key_words(short)) == 1
    }
    longs = pl.DataFrame(
        [list(long_forms), list(long_forms.values())], {"word": pl.String, "long": pl.List(pl.String)}, orient="col"
    ).explode("long")
    cells = words.str.split(" ").to_frame("word").with_row_index("row").explode("word").filter(pl.col("word") != "")
    return cells.join(longs, on="word", how="left").select("row", word=pl.coalesce("long", "word")).unique()
