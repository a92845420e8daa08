"""The query of a problem: as much of its question as enough papers hold."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

import numpy as np

from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_word, searched_words
from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, FUNCTION_WORDS, VAGUE, stem
from qforecast_assets.forecasting.questions.problems.key_words import key_word
from qforecast_assets.literature.queries.query import Query

# So many papers beside those that raise the problem give a steady count, and so many a count at all.
ENOUGH, FEWEST = 25, 10
LONGEST_PHRASE, MOST_PARTS, MOST_ENDINGS, MOST_CANDIDATES = 4, 3, 4, 10
# Of the weight of a question's words, the share below which a query has lost the subject.
KEEPS_THE_SUBJECT = 0.6
TOKEN = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*|[^\w\s]")


@dataclass(frozen=True)
class Part:
    """Words of a question, with their alternatives."""

    places: frozenset[int]
    forms: tuple[str, ...]
    # A bit for each past paper.
    holders: int


class QueryWriter:
    def __init__(self, names: Synonyms, sentences: Sequence[str]) -> None:
        self.names, self.papers = names, len(names.past)
        self.holders_by_phrase: dict[str, int] = {}
        self.endings = defaultdict[str, list[str]](list)
        counts = Counter(re.findall(r"[a-z]{3,}", " ".join(sentences).lower()))
        for word in sorted(counts, key=lambda word: (-counts[word], word)):
            self.endings[stem(word)].append(word)

    def bits(self, positions: np.ndarray) -> int:
        is_held = np.zeros(self.papers, bool)
        is_held[positions] = True
        return int.from_bytes(np.packbits(is_held).tobytes())

    def holders(self, forms: Sequence[str]) -> int:
        for form in forms:
            if form not in self.holders_by_phrase:
                self.holders_by_phrase[form] = self.bits(self.names.past.holding(searched_words(form)))
        return reduce(or_, map(self.holders_by_phrase.__getitem__, forms))

    def word_forms(self, word: str, said: Counter[str]) -> tuple[str, ...]:
        """With its other endings, and for a word such as "origin" those that the statements use in its place."""
        root = stem(word.lower())
        others = self.endings[root] if word.islower() else []
        if root in ASPECTS:
            others = [other for other, count in said.most_common() if count > 1 and key_word(other) == ASPECTS[root]]
        forms: dict[str, str] = {}
        for form in [*self.names.forms(word), *others]:
            forms.setdefault(searched_word(form.lower()), form)
        return tuple(forms.values())[:MOST_ENDINGS]

    def parts(self, tokens: list[str], weights: dict[int, float], said: Counter[str]) -> Iterator[Part]:
        for first in weights:
            for last in range(first, min(first + LONGEST_PHRASE, len(tokens))):
                if last not in weights:
                    if tokens[last].isalnum():
                        continue
                    break
                words = tokens[first : last + 1]
                forms = self.names.forms(" ".join(words)) if last > first else self.word_forms(words[0], said)
                if (holders := self.holders(forms)).bit_count() < 2:
                    break
                yield Part(frozenset(weights.keys() & range(first, last + 1)), forms, holders)

    def weight(self, word: str) -> float:
        rarity = math.log((self.papers + 1) / (self.holders(self.names.forms(word)).bit_count() + 1)) + 0.1
        return min(rarity, 6) * (0.4 if is_generic(word) else 1)

    def query(self, matter: str, statements: Sequence[str], sources: np.ndarray) -> Query | None:
        """None if the matter has no word that names a subject."""
        tokens = TOKEN.findall(matter)
        weights = {place: self.weight(word) for place, word in enumerate(tokens) if is_telling(word)}
        said = Counter(word for text in statements for word in sorted(set(re.findall("[a-z]+", text.lower()))))
        own, total = self.bits(sources), sum(weights.values())
        parts = list(self.parts(tokens, weights, said))
        parts = sorted(parts, key=lambda part: -sum(map(weights.__getitem__, part.places)))
        best, best_merit = None, (-1, 0.0)
        for chosen in apart(parts):
            places = [place for part in chosen for place in part.places]
            if all(len(part.places) == 1 for part in chosen) and all(is_generic(tokens[place]) for place in places):
                continue
            matches = reduce(and_, (part.holders for part in chosen))
            found, kept = (matches & own).bit_count(), sum(map(weights.__getitem__, places)) / total
            others = matches.bit_count() - found
            is_usable = kept >= KEEPS_THE_SUBJECT and others >= FEWEST
            size = min(others / ENOUGH, 1) if is_usable else 0
            merit = is_usable, kept + 0.3 * found / own.bit_count() + 0.3 * size - 0.08 * len(chosen)
            if merit > best_merit:
                best, best_merit = chosen, merit
        return Query.of(*(part.forms for part in sorted(best, key=lambda part: min(part.places)))) if best else None


def apart(parts: list[Part], chosen: tuple[Part, ...] = ()) -> Iterator[tuple[Part, ...]]:
    """Every choice of a few parts that do not overlap."""
    for number, part in enumerate(parts):
        yield (*chosen, part)
        if len(chosen) + 1 < MOST_PARTS:
            yield from apart(
                [other for other in parts[number + 1 :] if not other.places & part.places], (*chosen, part)
            )


def is_telling(word: str) -> bool:
    return word[0].isalnum() and word.lower() not in FUNCTION_WORDS and key_word(word.lower()) is not None


def is_generic(word: str) -> bool:
    return stem(word.lower()) in VAGUE or stem(word.lower()) in ASPECTS
