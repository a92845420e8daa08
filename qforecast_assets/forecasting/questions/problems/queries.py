"""The query of a problem: as much of its question as enough papers hold."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

import numpy as np

from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASPECTS,
    FEATS,
    FUNCTION_WORDS,
    GERUNDS,
    VERBS,
    gerunds,
    stem,
)
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, key_word
from qforecast_assets.forecasting.questions.problems.troubles import name_in
from qforecast_assets.literature.queries.query import Query

# So many papers beside those that raise the problem give a steady count, and so many a count at all.
ENOUGH, FEWEST = 40, 10
# A query that matches more than this share of the papers, and this many, is about more than one problem.
BROAD_SHARE, NEVER_BROAD = 0.003, 100
LONGEST_PHRASE, MOST_PARTS, MOST_CANDIDATES, MOST_ALTERNATIVES = 5, 3, 14, 5
# Of the weight of a question's words, the share below which a query has lost the subject.
KEEPS_THE_SUBJECT = 0.68
# "Coronal heating" can stand for its problem if no more than this many papers hold it for each that raises that.
PAPERS_A_STATEMENT = 12
TOKEN = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*|[^\w\s]")
SHORT_OF = ("lack", "scarcity", "scarce", "limited", "insufficient", "expensive", "costly")
NOUN_OF = {verb: noun for noun, verb in FEATS.items() if noun.endswith(("ion", "ment"))} | {"form": "formation"}


@dataclass(frozen=True)
class Part:
    """Some words of a question, with their alternatives."""

    first: int
    last: int
    forms: tuple[str, ...]
    # A bit for each past paper.
    holders: int
    weight: float
    names_a_subject: bool


class QueryWriter:
    def __init__(self, names: Synonyms) -> None:
        self.names, self.papers = names, len(names.past)
        self.holders_by_phrase: dict[str, int] = {}

    def bits(self, positions: np.ndarray) -> int:
        is_held = np.zeros(self.papers, bool)
        is_held[positions] = True
        return int.from_bytes(np.packbits(is_held).tobytes())

    def holders(self, forms: Sequence[str]) -> int:
        for form in forms:
            if form not in self.holders_by_phrase:
                self.holders_by_phrase[form] = self.bits(self.names.past.holding(searched_words(form)))
        return reduce(or_, map(self.holders_by_phrase.__getitem__, forms))

    def for_trouble(self, texts: Sequence[str], papers: int) -> Query:
        """From what each statement calls it, the lead's first."""
        counts = Counter(text.lower() for text in texts)
        usual = sorted(dict.fromkeys(texts), key=lambda text: -counts[text.lower()])
        forms: list[str] = []
        for text in [texts[0], *(text for text in usual if counts[text.lower()] > 1)]:
            name, is_shortage = name_in(text)
            is_enough = (
                len(searched_words(name)) > 1 and self.holders([name]).bit_count() <= PAPERS_A_STATEMENT * papers
            )
            if is_shortage == name_in(texts[0])[1]:
                forms += self.names.forms(name if is_shortage or is_enough else text)
        alternatives = distinct(forms)[: 2 * MOST_ALTERNATIVES]
        return Query.of(alternatives, SHORT_OF) if name_in(texts[0])[1] else Query.of(alternatives)

    def for_matter(self, matter: str, statements: Sequence[str], sources: np.ndarray) -> Query | None:
        """None if the matter has no word that names a subject."""
        tokens = TOKEN.findall(re.sub(r"['’]s\b", "", matter))
        weights = {place: self.weight(word) for place, word in enumerate(tokens) if is_telling(word)}
        parts = sorted(self.parts(tokens, weights, statements), key=lambda part: -part.weight / part_length(part))
        own, total = self.bits(sources), sum(weights.values())

        def merit(chosen: tuple[Part, ...]) -> tuple[bool, float]:
            matches = reduce(and_, (part.holders for part in chosen))
            found, kept = (matches & own).bit_count(), sum(part.weight for part in chosen) / total
            others = matches.bit_count() - found
            is_usable = kept >= KEEPS_THE_SUBJECT and others >= FEWEST
            size = 0.2 * min(others / ENOUGH, 1) if is_usable else 0.3 * (others > 0 and kept >= KEEPS_THE_SUBJECT)
            breadth = math.log(max(others / max(BROAD_SHARE * self.papers, NEVER_BROAD), 1))
            # Words that stand together in the question mean something else apart.
            splits = sum(one.last + 1 == other.first for one in chosen for other in chosen)
            faults = 0.1 * breadth + 0.04 * len(chosen) + 0.15 * splits
            return is_usable, kept + 0.15 * found / own.bit_count() + size - faults

        choices = [chosen for chosen in apart(parts[: 2 * MOST_CANDIDATES]) if is_sound(chosen)]
        if not choices:
            return None
        return Query.of(*(part.forms for part in sorted(max(choices, key=merit), key=lambda part: part.first)))

    def weight(self, word: str) -> float:
        rarity = math.log((self.papers + 1) / (self.holders(self.names.forms(word)).bit_count() + 1)) + 0.5
        return min(rarity, 6) * (0.15 if stem(word.lower()) in ASPECTS else 0.5 if is_generic(word) else 1)

    def parts(self, tokens: list[str], weights: dict[int, float], statements: Sequence[str]) -> Iterator[Part]:
        for first in weights:
            for last in range(first, min(first + LONGEST_PHRASE, len(tokens))):
                if not tokens[last][0].isalnum() or (tokens[last] in FUNCTION_WORDS and tokens[last] != "of"):
                    break
                if last not in weights and not is_noun_ending(tokens, last):
                    continue
                words = tokens[first : last + 1]
                if last > first and (is_asked(words[0]) and not is_telling(words[1])):
                    break
                forms = self.names.forms(" ".join(words)) if last > first else self.word_forms(words[0], statements)
                if not (holders := self.holders(forms)):
                    break
                weight = sum(weights.get(place, 0.3) for place in range(first, last + 1))
                is_subject = last > first or not (is_generic(words[0]) or words[0] in VERBS or words[0] in GERUNDS)
                yield Part(first, last, forms, holders, weight, is_subject)

    def word_forms(self, word: str, statements: Sequence[str]) -> tuple[str, ...]:
        """A verb with its noun, and a word such as "origin" with those that the statements use in its place."""
        forms = list(self.names.forms(word))
        if verb := word if word in VERBS else GERUNDS.get(word) or FEATS.get(word):
            forms += [NOUN_OF.get(verb, verb), verb, *gerunds(verb)]
        if aspect := ASPECTS.get(stem(word.lower())):
            said = Counter(other for text in statements for other in sorted(set(re.findall("[a-z]+", text))))
            forms += [other for other, count in said.most_common() if count > 1 and key_word(other) == aspect]
        return distinct([word, *(form for form in forms if self.holders([form]))])[:MOST_ALTERNATIVES]


def is_asked(word: str) -> bool:
    return stem(word.lower()) in ASPECTS or word in VERBS or word in GERUNDS


def is_noun_ending(tokens: list[str], place: int) -> bool:
    """As "system" is in "solar system", where it says nothing by itself."""
    return stem(tokens[place].lower()) in ("system", "model", "object", "event", "question", "type", "problem")


def part_length(part: Part) -> float:
    return math.sqrt(part.last - part.first + 1)


def distinct(forms: Sequence[str]) -> tuple[str, ...]:
    by_words: dict[tuple[str, ...], str] = {}
    for form in forms:
        by_words.setdefault(searched_words(form), form)
    return tuple(by_words.values())


def apart(parts: list[Part], chosen: tuple[Part, ...] = ()) -> Iterator[tuple[Part, ...]]:
    """Every choice of a few parts that do not overlap."""
    for number, part in enumerate(parts):
        yield (*chosen, part)
        if len(chosen) + 1 < MOST_PARTS:
            rest = [other for other in parts[number + 1 :] if other.last < part.first or other.first > part.last]
            yield from apart(rest, (*chosen, part))


def is_sound(chosen: tuple[Part, ...]) -> bool:
    """It names a subject, with one generic word at most, and asks for no name twice."""
    generic = sum(not part.names_a_subject for part in chosen)
    forms = [form.lower() for part in chosen for form in part.forms]
    return generic < min(len(chosen), 2) and len(set(forms)) == len(forms)
