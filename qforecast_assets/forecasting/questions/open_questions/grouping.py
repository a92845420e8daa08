"""Which statements raise the same question."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import polars as pl

from qforecast_assets.forecasting.questions.open_questions.subjects import unframed
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASKABLE,
    ASPECTS,
    CONTRASTS,
    FILLER,
    PROCESSES,
    stem,
    stems_of,
)

# Of the longer wording's words, the share that the shorter must have.
SAME_SHARE = 0.75
# Of the words in a title's question and its abstract's, the share that both have if one restates the other.
RESTATED_SHARE = 0.35
YES_OR_NO = "whether"
DECISIVE = {YES_OR_NO} | CONTRASTS | {ASPECTS.get(stem(word), stem(word)) for word in ASKABLE | PROCESSES}


def gists_of(questions: pl.Series) -> pl.Series:
    """Equal for questions that differ only in frame, word order, endings, filler and synonyms."""

    def gist(text: str, is_yes_or_no: bool) -> str:
        words = {ASPECTS.get(word, word) for word in stems_of(text) if word not in FILLER}
        # "Can stars form in isolation?" is not "What governs the formation of stars?".
        return " ".join(sorted(words | {YES_OR_NO} if is_yes_or_no else words))

    yes_or_no = ~questions.str.contains(r"^(?:Wh|How |To what |Is it possible to )")
    pairs = zip(unframed(questions), yes_or_no, strict=True)
    return pl.Series([None if text is None else gist(text, flag) for text, flag in pairs], dtype=pl.String)


def restates(gist: str, other: str) -> bool:
    words, others = set(gist.split()) - {YES_OR_NO}, set(other.split()) - {YES_OR_NO}
    return len(words & others) >= RESTATED_SHARE * len(words | others) and not (words ^ others) & CONTRASTS


def as_in_title(gists: pl.Series, papers: pl.Series, is_title: pl.Series) -> pl.Series:
    """An abstract that asks its title's question again, in other words, takes the title's gist."""
    of_title = dict(zip(papers.filter(is_title), gists.filter(is_title), strict=True))
    pairs = zip(gists, map(of_title.get, papers), strict=True)
    return pl.Series(
        [title if own and title and restates(own, title) else own for own, title in pairs], dtype=pl.String
    )


def kind_of(words: list[str]) -> str:
    """What two wordings of one question must share: the thing asked for, any numbers, and words such as "short"."""
    return " ".join(word for word in words if word in DECISIVE or any(map(str.isdigit, word)))


class Founders:
    """The first wording of each question so far, by the words that it holds."""

    def __init__(self) -> None:
        self.holding: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, gist: str) -> None:
        kind = kind_of(gist.split())
        for word in gist.split():
            self.holding[kind, word].append(gist)

    def nearest(self, gist: str) -> str | None:
        """One wording may add a little to another. If each has a word that the other lacks, they are two questions."""
        words = gist.split()
        kind = kind_of(words)
        shares = {}
        for other, shared in Counter(chain.from_iterable(self.holding[kind, word] for word in words)).items():
            shorter, longer = sorted([len(words), other.count(" ") + 1])
            if shared == shorter and shared >= SAME_SHARE * longer:
                shares[other] = shared / longer
        return max(shares, key=shares.__getitem__, default=None)


def first_wordings(statements: Iterable[tuple[str, str]]) -> list[str]:
    """For each gist and its abbreviated form, the gist that first raised its question.

    The statements come in order of time, and only earlier ones count, so no later paper changes an answer.
    """
    founders, first_of, firsts = Founders(), dict[str, str](), []
    for gist, abbreviated in statements:
        if gist not in first_of:
            nearest = first_of.get(abbreviated) or founders.nearest(gist)
            if not nearest:
                founders.add(gist)
            first_of[gist] = nearest or gist
        first_of.setdefault(abbreviated, first_of[gist])
        firsts.append(first_of[gist])
    return firsts
