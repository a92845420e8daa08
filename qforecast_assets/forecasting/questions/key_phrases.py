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
from qforecast_assets.literature.queries.query import Query

FRAMES = re.compile("|".join(re.escape(frame.split('"')[0]) for frame in templates.FRAMES.values()))
# Formulas and TeX's commands are no words to search for.
NOT_PROSE = re.compile(r"\$[^$]{12,}\$|\\[a-zA-Z]+|['’]s\b")
WORD_OR_MARK = re.compile(r"[^\W_]+(?:[-/.'’][^\W_]+)*|[^\w\s${}-]")
MOST_WORDS = 80
# Two phrases are one name if they stand side by side in this share of the papers that hold both, and in this many.
BOND, FEWEST_BONDS = 0.4, 3
# A subject is often in the title of a paper that mentions it. Other words seldom are.
LEAST_TITLE_SHARE = 0.1
# A rare phrase is drawn towards this share, as if by this many more papers.
USUAL_TITLE_SHARE, PRIOR_PAPERS = 0.2, 10
MOST_PHRASES, PHRASES_TRIED = 3, 7
# A query keeps the subject if it has this share of the weight of the question's heaviest phrases.
KEPT_WEIGHT = 0.55
# A query is loosened until it matches this many papers, if it can be.
ENOUGH_MATCHES = 20


@dataclass(frozen=True)
class Phrase:
    # As the question has it, and then its other spellings and abbreviations.
    forms: tuple[str, ...]
    # A bit for each past paper, set where it holds one of them.
    holders: int
    # How much it says about a question's subject.
    weight: float


def queries_for(questions: Iterable[str], names: Synonyms, fewest: int) -> list[Query | None]:
    """None for a question whose subject is in fewer past papers than that."""
    past = names.past

    def holding(forms: Sequence[str], in_title: bool) -> int:
        holds = np.zeros(len(past), bool)
        for form in forms:
            holds[past.holding(searched_words(form), in_title)] = True
        return int.from_bytes(np.packbits(holds).tobytes())

    @lru_cache(maxsize=2000)
    def look_up(text: str) -> Phrase:
        forms = names.forms(text)
        holders, titles = holding(forms, in_title=False), holding(forms, in_title=True).bit_count()
        title_share = (titles + USUAL_TITLE_SHARE * PRIOR_PAPERS) / (holders.bit_count() + PRIOR_PAPERS)
        rarity = math.log((len(past) + 1) / (max(holders.bit_count(), fewest) + 1))
        return Phrase(forms, holders, max(rarity, 0.1) * title_share * (title_share >= LEAST_TITLE_SHARE))

    def bond(first: str, second: str) -> float:
        together = look_up(f"{first} {second}").holders.bit_count()
        both = (look_up(first).holders & look_up(second).holders).bit_count()
        return together / max(both, 1) if together >= FEWEST_BONDS else 0

    def names_in(run: list[str]) -> list[str]:
        while bonds := [bond(*pair) for pair in pairwise(run)]:
            if max(bonds) < BOND:
                break
            at = bonds.index(max(bonds))
            run = [*run[:at], " ".join(run[at : at + 2]), *run[at + 2 :]]
        return run

    def key_phrases(question: str) -> list[Phrase]:
        texts = [text for run in runs_of(question) for text in telling(names_in(run))]
        distinct = {names.key(text): text for text in reversed(texts)}
        return [phrase for phrase in map(look_up, reversed(distinct.values())) if phrase.weight]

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


def telling(run: list[str]) -> list[str]:
    """Without numbers and lone letters, and the words that only ask, such as "unclear"."""
    return [text for text, stems in zip(run, spellings(run), strict=True) if re.search(r"[^\W\d_]", "".join(stems))]


def narrowest(phrases: list[Phrase], fewest: int) -> Query | None:
    """The heaviest few of the phrases that enough papers hold together."""
    heaviest = sorted(phrases, key=lambda phrase: -phrase.weight)[:PHRASES_TRIED]
    least = KEPT_WEIGHT * weight_of(heaviest[:MOST_PHRASES])
    choices = [chosen for size in range(1, MOST_PHRASES + 1) for chosen in combinations(heaviest, size)]
    faithful = sorted((chosen for chosen in choices if weight_of(chosen) >= least), key=weight_of, reverse=True)
    for wanted in (ENOUGH_MATCHES, fewest):
        for chosen in faithful:
            if reduce(and_, (phrase.holders for phrase in chosen)).bit_count() >= wanted:
                return Query.of(*(phrase.forms for phrase in phrases if phrase in chosen))
    return None


def weight_of(phrases: Sequence[Phrase]) -> float:
    return sum(phrase.weight for phrase in phrases)
