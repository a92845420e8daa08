"""What a question names, and which past papers name it too, in their title or opening."""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from qforecast_assets.common.text.subject import spellings
from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.forecasting.questions.key_phrases import runs_of
from qforecast_assets.forecasting.questions.open_questions.words import GERUNDS, PASTS, THIRD_PERSONS, VERBS, stem
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling

# Two words are one name if they stand side by side in this share of the papers that hold both, and in this many.
BONDS = [(0.4, 3), (0.1, 20)]
# A subject is often in the title of a paper that mentions it. Other words seldom are.
LEAST_TITLE_SHARE, FULL_TITLE_SHARE = 0.1, 0.4
# A rare phrase is drawn towards this share, as if by this many more papers. A name of several words has at least that.
USUAL_TITLE_SHARE, PRIOR_PAPERS = 0.25, 10
# A phrase with less than this share of the heaviest one's weight is a detail.
DETAIL, MOST_PHRASES = 0.2, 4
ORIGIN_WORDS = ["origin", "nature", "formation", "mechanism", "progenitor", "cause", "explain"]
ORIGINS, ORIGIN_WEIGHT = set(map(stem, [*ORIGIN_WORDS, "form", "produce"])), 1.0
VERB_FORMS = {*VERBS, *THIRD_PERSONS, *PASTS, *GERUNDS}


@dataclass(frozen=True, eq=False)
class Phrase:
    text: str
    # The positions of the papers that hold it in any form, and of those that do in their title.
    papers: np.ndarray
    titles: np.ndarray
    # How much it says about a question's subject.
    weight: float

    @property
    def names_a_thing(self) -> bool:
        """A verb, or a word such as "origin", says what is asked about one."""
        word = self.text.lower()
        return " " in word or not (word in VERB_FORMS or is_generic(word) or not spellings([word])[0])


class PhraseFinder:
    def __init__(self, names: Synonyms) -> None:
        self.names, self.past = names, names.past
        self.words = self.past.index.vocabulary.to_list()
        self.holders = lru_cache(maxsize=5000)(self.find_holders)

    def phrases(self, question: str) -> list[Phrase]:
        # The article would join the name that follows it.
        runs = runs_of(re.sub(r"\b[aA] (?=\w)", ", ", question))
        texts = {self.names.key(text): text for run in runs for text in self.names_in(run) if says_something(text)}
        return [self.look_up(text) for text in texts.values()]

    def look_up(self, text: str) -> Phrase:
        papers, titles = self.holders(text), self.holders(text, True)
        share = (len(titles) + USUAL_TITLE_SHARE * PRIOR_PAPERS) / (len(papers) + PRIOR_PAPERS)
        if stem(text.lower()) in ORIGINS:
            # A paper on where a thing comes from may call that its origin, its nature or its formation.
            titles = np.union1d(titles, np.concatenate([self.holders(word, True) for word in ORIGIN_WORDS]))
            return Phrase(text, np.union1d(papers, titles), titles, ORIGIN_WEIGHT)
        if " " in text:
            share = max(share, USUAL_TITLE_SHARE)
        elif share < LEAST_TITLE_SHARE:
            share *= share
        rarity = math.log1p(len(self.past) / max(len(papers), PRIOR_PAPERS))
        return Phrase(text, papers, titles, rarity * min(share, FULL_TITLE_SHARE))

    def names_in(self, run: list[str]) -> list[str]:
        while any(bonds := [self.bond(*pair) for pair in pairwise(run)]):
            at = bonds.index(max(bonds))
            run = [*run[:at], " ".join(run[at : at + 2]), *run[at + 2 :]]
        return run

    def bond(self, first: str, second: str) -> float:
        together = len(self.holders(f"{first} {second}"))
        both = len(np.intersect1d(self.holders(first), self.holders(second), assume_unique=True))
        share = together / max(both, 1)
        return share if any(share >= least and together >= papers for least, papers in BONDS) else 0

    def find_holders(self, text: str, in_title: bool = False) -> np.ndarray:
        *first, last = searched_words(text)
        forms = [*map(searched_words, self.names.forms(text)), *((*first, word) for word in self.kin_of(last))]
        return np.unique(np.concatenate([self.past.holding(form, in_title) for form in set(forms)]))

    def kin_of(self, word: str) -> Sequence[str]:
        """The words with its stem: a question asks what heats the corona, and a title speaks of heating."""
        root = stem(word)
        if len(root) < 4:
            return []
        first, end = bisect(self.words, root[:-1]), bisect(self.words, root[:-1] + "\uffff")
        return [other for other in self.words[first:end] if stem(other) == root]


def key_phrases(phrases: list[Phrase], most: int = MOST_PHRASES) -> list[Phrase]:
    """The few that say most, in the question's order."""
    heaviest = sorted(phrases, key=lambda phrase: -phrase.weight)[:most]
    return [phrase for phrase in phrases if phrase in heaviest and phrase.weight > DETAIL * heaviest[0].weight]


def says_something(text: str) -> bool:
    """Not a number, a word that fills a sentence, or a phrase that only asks, such as "remains unknown"."""
    if " " in text and not spellings([text])[0]:
        return False
    return any(re.search(r"[^\W\d_]", word) and is_telling(word) for word in text.split())
