"""Which statements raise the same question."""

import polars as pl

from qforecast_assets.forecasting.questions.open_questions.subjects import unframed
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASPECTS,
    CONTRASTS,
    FILLER,
    stems_of,
)

# Of the words in a title's question and its abstract's, the share that both have if one restates the other.
RESTATED_SHARE = 0.35
YES_OR_NO = "whether"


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
