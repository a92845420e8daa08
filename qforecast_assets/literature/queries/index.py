"""Where each word stands in the titles and openings of many texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.scratch import Frames, Keep, compute_now
from qforecast_assets.literature.queries.words import OPENING_WORDS, singular, written_words

# Follows each title and each opening, so that no phrase runs from one into the next. It sorts before every word.
BREAK = ""
TEXTS_AT_ONCE = 20_000
# More than any opening takes, so that the rest of a long abstract is not split into words.
OPENING_CHARACTERS = 3_000
# A phrase is remembered if its rarest word has more places than this.
COSTLY_PLACES = 300


@dataclass(frozen=True)
class WordIndex:
    # Sorted, and in the singular.
    vocabulary: pl.Series
    # Each word's number in the vocabulary, text after text: the title, a break, the opening, a break.
    words: np.ndarray
    # Where each text ends among them.
    ends: np.ndarray
    keep: Keep = compute_now
    # By a phrase's numbers, and whether only titles count. Every window of a study asks for much the same phrases.
    found: dict[tuple[tuple[int, ...], bool], np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, texts: pl.DataFrame) -> Self:
        """From `title` and `abstract`."""
        return cls.stack([cls.of_few(some) for some in texts.iter_slices(TEXTS_AT_ONCE)] or [cls.of_few(texts)])

    @classmethod
    def of_few(cls, texts: pl.DataFrame) -> Self:
        opening = written_words(pl.col("abstract").str.head(OPENING_CHARACTERS)).list.head(OPENING_WORDS)
        lists = texts.select(pl.concat_list(written_words(pl.col("title")), pl.lit(BREAK), opening, pl.lit(BREAK)))
        written = lists.to_series().explode().drop_nulls()
        forms = written.unique().to_frame("written").with_columns(word=singular(pl.col("written")))
        numbers = written.replace_strict(forms["written"], forms["word"].rank("dense") - 1, return_dtype=pl.Int32)
        ends = lists.to_series().list.len().cast(pl.Int64).cum_sum()
        return cls(forms["word"].unique().sort(), numbers.cast(pl.Int32).to_numpy(), ends.to_numpy())

    @classmethod
    def stack(cls, parts: Sequence[WordIndex]) -> Self:
        vocabulary = pl.concat(part.vocabulary for part in parts).unique().sort()
        words = [vocabulary.search_sorted(part.vocabulary).to_numpy().astype(np.int32)[part.words] for part in parts]
        starts = np.cumsum([0, *map(len, words)])
        ends = [part.ends + start for part, start in zip(parts, starts[:-1], strict=True)]
        return cls(vocabulary, np.concatenate(words), np.concatenate(ends))

    def to_frames(self) -> Frames:
        return [self.vocabulary.to_frame("word"), pl.DataFrame({"word": self.words}), pl.DataFrame({"end": self.ends})]

    @classmethod
    def from_frames(cls, frames: Frames, keep: Keep = compute_now) -> Self:
        vocabulary, words, ends = (frame.to_series() for frame in frames)
        return cls(vocabulary, words.to_numpy(), ends.to_numpy(), keep)

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary.to_list())}

    @cached_property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Every place, word by word, and where each word's places begin."""

        def sort() -> Frames:
            # Turning a matrix with a row for each place sorts them in one pass.
            count = len(self.words)
            rows = np.ones(count, bool), self.words, np.arange(count + 1, dtype=np.int32)
            by_word = sparse.csr_array(rows, (count, len(self.vocabulary))).tocsc()
            return pl.DataFrame({"place": by_word.indices}), pl.DataFrame({"begin": by_word.indptr})

        places, begins = (frame.to_series().to_numpy() for frame in self.keep("places", sort))
        return places, begins

    @cached_property
    def title_ends(self) -> np.ndarray:
        return np.flatnonzero(self.words == 0)[::2]

    def holding(self, phrase: Sequence[str], in_title: bool = False) -> np.ndarray:
        """The texts that hold these words side by side, in order."""
        numbers = tuple(self.numbers.get(word, -1) for word in phrase)
        if not numbers or -1 in numbers:
            return np.empty(0, np.int64)
        if (numbers, in_title) in self.found:
            return self.found[numbers, in_title]
        places, begins = self.places
        counts = [int(begins[number + 1]) - int(begins[number]) for number in numbers]
        rarest = counts.index(min(counts))
        starts = places[begins[numbers[rarest]] : begins[numbers[rarest] + 1]].astype(np.int64) - rarest
        is_costly = len(starts) > COSTLY_PLACES
        for step, number in enumerate(numbers):
            if step != rarest:
                # Past either end lies a break, which is no word.
                starts = starts[self.words.take(starts + step, mode="wrap") == number]
        texts = np.searchsorted(self.ends, starts, side="right")
        texts = texts[starts < self.title_ends[texts]] if in_title else texts
        # They are in order, so this is far quicker than `np.unique`.
        texts = np.concatenate([texts[:1], texts[1:][texts[1:] != texts[:-1]]], dtype=np.int32)
        if is_costly:
            self.found[numbers, in_title] = texts
        return np.asarray(texts)
