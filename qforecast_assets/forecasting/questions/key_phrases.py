"""A query for a question that brings none, from its own key phrases and the past window alone."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations, pairwise
from operator import and_

import numpy as np

from qforecast_assets.common.text.subject import NOT_CONTENT, spellings
from qforecast_assets.forecasting.questions import templates
from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.forecasting.questions.open_questions.words import (
    GERUNDS,
    PASTS,
    THIRD_PERSONS,
    VAGUE,
    VERBS,
    stem,
)
from qforecast_assets.literature.queries.query import Query

FRAMES = re.compile("|".join(re.escape(frame.split('"')[0]) for frame in templates.FRAMES.values()))
# Formulas and TeX's commands are no words to search for.
NOT_PROSE = re.compile(r"\$[^$]{12,}\$|\\[a-zA-Z]+|['’]s\b")
# A number belongs to the capitals before it, as in NGC 4051.
WORD_OR_MARK = re.compile(r"(?:[A-Z]+ (?=\d))?[^\W_]+(?:[-/.'’][^\W_]+)*|[^\w\s${}-]")
MOST_WORDS = 80
# Two phrases are one name if they stand side by side in this share of the papers that hold both, and in this many.
BONDS = [(0.8, 4), (0.4, 10), (0.1, 20)]
# A subject is often in the title of a paper that mentions it. Other words seldom are.
LEAST_TITLE_SHARE = 0.1
# A rare phrase is drawn towards this share, as if by this many more papers. A name of several words has at least that.
USUAL_TITLE_SHARE, PRIOR_PAPERS = 0.25, 10
# These only ask, unless they end a name, as in "the Hubble tension".
ENDS_A_NAME = {"tension", "problem", "puzzle", "discrepancy", "conflict", "effect"}
VERB_OR_NUMERAL = re.compile(r"\w{4,}(?:ated|i[sz]e[sd]|(?:or|u)ates)|[ivx]+")
VERB_FORMS = {*VERBS, *THIRD_PERSONS, *PASTS, *GERUNDS}
MOST_PHRASES, PHRASES_TRIED = 3, 7
# A query keeps the subject if it has this share of the weight of the question's heaviest phrases.
KEPT_WEIGHT = 0.5
# A phrase that is too rare to search for is more often a detail than the subject.
RARE_WEIGHT = 0.6
# A query is loosened until it matches this many papers, if it can be.
ENOUGH_MATCHES = 20


@dataclass(frozen=True)
class Phrase:
    # As in a query: the question's own words, and then their other spellings and abbreviations.
    groups: tuple[tuple[str, ...], ...]
    # A bit for each past paper, set where it matches.
    holders: int
    # How much it says about a question's subject.
    weight: float

    def __and__(self, other: Phrase) -> Phrase:
        return Phrase(self.groups + other.groups, self.holders & other.holders, self.weight + other.weight)


def queries_for(questions: Iterable[str], names: Synonyms, fewest: int) -> list[Query | None]:
    """None for a question whose subject is in fewer past papers than that."""
    past = names.past

    def holding(forms: Sequence[str], in_title: bool = False) -> int:
        holds = np.zeros(len(past), bool)
        for form in forms:
            holds[past.holding(searched_words(form), in_title)] = True
        return int.from_bytes(np.packbits(holds).tobytes())

    def nouns_of(text: str) -> list[str]:
        """A question asks why models hallucinate, and a title speaks of hallucination."""
        base = re.sub("(?:e[ds]?|ing|s)$", "", text.lower())
        nouns = (base + ending for ending in ("ion", "ation") if text.isalpha())
        return [noun for noun in nouns if stem(noun) == stem(text.lower()) and names.holds(noun)]

    @lru_cache(maxsize=2000)
    def holders_of(text: str) -> int:
        return holding([text])

    @lru_cache(maxsize=2000)
    def look_up(text: str) -> Phrase:
        forms = (*names.forms(text), *nouns_of(text))
        holders, titles = holding(forms), holding(forms, in_title=True).bit_count()
        title_share = (titles + USUAL_TITLE_SHARE * PRIOR_PAPERS) / (holders.bit_count() + PRIOR_PAPERS)
        if " " in text:
            title_share = max(title_share, USUAL_TITLE_SHARE)
        rarity = max(math.log((len(past) + 1) / (max(holders.bit_count(), fewest) + 1)), 0.1)
        weight = rarity * title_share if title_share >= LEAST_TITLE_SHARE else 0
        return Phrase((forms,), holders, weight if holders.bit_count() >= fewest else weight * RARE_WEIGHT)

    def bond(first: str, second: str) -> float:
        together = holders_of(f"{first} {second}").bit_count()
        share = together / max((holders_of(first) & holders_of(second)).bit_count(), 1)
        return share if any(share >= least and together >= papers for least, papers in BONDS) else 0

    def names_in(run: list[str]) -> list[str]:
        while any(bonds := [bond(*pair) for pair in pairwise(run)]):
            at = bonds.index(max(bonds))
            run = [*run[:at], " ".join(run[at : at + 2]), *run[at + 2 :]]
        return run

    def key_phrases(question: str) -> list[Phrase]:
        distinct: dict[str, Phrase] = {}
        for run in map(names_in, runs_of(question)):
            for text, following in pairwise([*run, ""]):
                if is_telling(text):
                    phrase = look_up(text) & look_up(following) if following.lower() in ENDS_A_NAME else look_up(text)
                    distinct.setdefault(names.key(text), phrase)
        return [phrase for phrase in distinct.values() if phrase.weight]

    return [narrowest(key_phrases(question), fewest) for question in questions]


def runs_of(question: str) -> list[list[str]]:
    """The words that stand side by side, between stop words and punctuation."""
    runs: list[list[str]] = [[]]
    for word in WORD_OR_MARK.findall(NOT_PROSE.sub(" ", FRAMES.sub("", question)))[:MOST_WORDS]:
        if word.lower() in NOT_CONTENT or not searched_words(word):
            runs.append([])
        else:
            runs[-1].append(word)
    return runs


def is_telling(text: str) -> bool:
    """Not a number, a lone letter, a word that only asks, such as "unclear", or one that is as good in any field."""
    (roots,), word = spellings([text]), text.lower()
    is_general = word in VERB_FORMS or stem(word) in VAGUE or VERB_OR_NUMERAL.fullmatch(word)
    return any(re.search(r"[^\W\d_]", root) for root in roots) and not is_general


def narrowest(phrases: list[Phrase], fewest: int) -> Query | None:
    """The heaviest few of the phrases that enough papers hold together."""
    heaviest = sorted(phrases, key=lambda phrase: -phrase.weight)[:PHRASES_TRIED]
    usable = [phrase for phrase in heaviest if phrase.holders.bit_count() >= fewest]
    # In a short question, a word that the field has never used is the subject. So is a new name of several words.
    rare = [phrase for phrase in phrases if phrase not in usable]
    if len(phrases) <= MOST_PHRASES and any(not phrase.holders or " " in phrase.groups[0][0] for phrase in rare):
        return None
    choices = [chosen for size in range(1, MOST_PHRASES + 1) for chosen in combinations(usable, size)]
    least = KEPT_WEIGHT * weight_of(heaviest[:MOST_PHRASES])
    faithful = sorted((chosen for chosen in choices if weight_of(chosen) >= least), key=weight_of, reverse=True)
    for wanted in (ENOUGH_MATCHES, fewest):
        for chosen in faithful:
            whole = reduce(and_, sorted(chosen, key=phrases.index))
            if whole.holders.bit_count() >= wanted:
                return Query(whole.groups)
    return None


def weight_of(phrases: Sequence[Phrase]) -> float:
    return sum(phrase.weight for phrase in phrases)
