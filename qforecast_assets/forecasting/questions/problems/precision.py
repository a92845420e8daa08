"""A guess at the share of a query's papers that are on its question's subject, from what the query leaves out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from pyroaring import BitMap

from qforecast_assets.forecasting.questions.open_questions.words import (
    FEATS,
    GERUNDS,
    PROCESSES,
    TASKS,
    THIRD_PERSONS,
    VERBS,
    stem,
)
from qforecast_assets.forecasting.questions.problems.key_words import (
    ASKED_ABOUT,
    is_generic,
    is_telling,
    key_word,
    names_an_aspect,
)

# Of the papers that lack a word of the question, the share that are on its subject all the same. The first is for a
# query that finds far more papers than raise the problem, and the second for one that does not.
WITHOUT_A_NAME, WITHOUT_AN_ASPECT = (0.1, 0.4), (0.2, 0.95)
WITHOUT_A_VERB, WITHOUT_A_GENERIC_WORD = (0.4, 0.9), (0.5, 0.95)
# What is left for each further phrase, for each cut in a name, and for an aspect that stands apart from its subject.
FURTHER_PHRASE, CUT_NAME, LOOSE_ASPECT = 0.92, 0.85, 0.75
BY_CHANCE = 0.2
TOKEN = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*|[^\w\s]")
# "The formation mechanism of" is "the formation of", and "the processes that trigger" are the trigger.
SAYS_NOTHING = re.compile(r"(\w+) (?:mechanisms?|process(?:es)?)\b( that\b)?")
# They say nothing by themselves, and yet end a name, as in "solar system".
NAME_ENDINGS = {"system", "model", "object", "event", "question", "type", "problem"}


@dataclass(frozen=True)
class Part:
    """Some words of a question, with their alternatives."""

    first: int
    last: int
    forms: tuple[str, ...]
    # The positions of the past papers that hold one.
    holders: BitMap
    names_a_subject: bool


@dataclass(frozen=True)
class Matter:
    """The words of a question that say what is open."""

    tokens: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        plain = SAYS_NOTHING.sub(lambda match: match[1] if match[2] or names_an_aspect(match[1]) else match[0], text)
        return cls(TOKEN.findall(re.sub(r"['’]s\b", "", plain)))

    @cached_property
    def telling(self) -> list[int]:
        return [place for place, word in enumerate(self.tokens) if is_telling(word)]

    @cached_property
    def asked(self) -> set[int]:
        """The words that say what is asked of a subject, or what is to be done with it."""
        return set(filter(self.is_asked, self.telling))

    def is_asked(self, place: int) -> bool:
        word = self.tokens[place]
        if self.tokens[place + 1 : place + 2] == ["of"]:
            return names_an_aspect(word) or word in FEATS
        is_verb = word in GERUNDS or (word in VERBS and self.tokens[place - 1] in ("to", "the"))
        return is_verb and place == self.telling[0]

    def can_end_a_name(self, place: int) -> bool:
        return place in self.telling or stem(self.tokens[place].lower()) in NAME_ENDINGS

    @cached_property
    def unfinished(self) -> set[int]:
        """The words that make one name with the next."""
        inner = (place for place in self.telling if place not in self.asked and place + 1 < len(self.tokens))
        return {place for place in inner if self.can_end_a_name(place + 1)}

    @cached_property
    def shares_without(self) -> dict[int, tuple[float, float]]:
        return {place: self.share_without(place) for place in self.telling}

    def share_without(self, place: int) -> tuple[float, float]:
        word = self.tokens[place]
        if key_word(word.lower()) in ASKED_ABOUT - {"build"} or word in PROCESSES:
            return WITHOUT_AN_ASPECT
        if place in self.asked or word in THIRD_PERSONS:
            return WITHOUT_A_VERB
        return WITHOUT_A_GENERIC_WORD if is_generic(word) else WITHOUT_A_NAME

    def left_out(self, chosen: Sequence[Part]) -> list[int]:
        kept = {place for part in chosen for place in range(part.first, part.last + 1)}
        return [place for place in self.telling if place not in kept]

    def precision(self, chosen: Sequence[Part], holding: dict[int, float], narrowness: float) -> float:
        """`holding` has the share of the query's papers that hold each word which it leaves out."""
        # The more papers hold some phrases together, the likelier it is by chance.
        precision = self.cohesion(chosen) * (1 - BY_CHANCE * (1 - narrowness) * (len(chosen) > 1))
        for place, held in holding.items():
            if_broad, if_narrow = self.shares_without[place]
            if_lacking = if_broad + narrowness * (if_narrow - if_broad)
            if_held = max(LOOSE_ASPECT, if_lacking) if place in self.asked else 1
            precision *= held * if_held + (1 - held) * if_lacking
        return precision

    def cohesion(self, chosen: Sequence[Part]) -> float:
        """Words that a paper holds apart need not mean what they mean together."""
        unfinished, last = self.unfinished, chosen[-1].last
        cuts = sum((part.first - 1 in unfinished) + (part.last in unfinished) for part in chosen)
        cuts += sum(one.last in unfinished and other.first - 1 in unfinished for one, other in pairwise(chosen))
        # "Glacier surge" is left of "glacier surge detection", but "polar ice" is not what "polar ice cores" are.
        cuts += last in unfinished and not ((head := self.tokens[last + 1].lower()) in FEATS or head in TASKS)
        # Two single words may stand anywhere in a paper, in any of their senses.
        cuts += sum(part.first == part.last and part.names_a_subject for part in chosen) > 1
        loose = sum(not part.names_a_subject for part in chosen)
        return float(FURTHER_PHRASE ** (len(chosen) - 1) * CUT_NAME**cuts * LOOSE_ASPECT**loose)
