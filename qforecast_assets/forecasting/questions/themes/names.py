"""A phrase as its authors write it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.themes.contents import sample_of
from qforecast_assets.forecasting.questions.themes.phrases import plain_text
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

PAPERS_READ = 12
# How many titles a use in the middle of a sentence outweighs.
IN_PROSE = 10
BETWEEN_WORDS = r"[-‐‑–/.'’+^_=() ]{1,3}"
AFTER_NOUNS = frozenset(["", *STOP_WORDS])


def as_written(phrases: Sequence[str], past: Searchable) -> list[str]:
    """The commonest form of each phrase in a few papers that have it in the title: its hyphens, capitals and plural."""
    sample = sample_of(past.matching([Query.of(phrase) for phrase in phrases], in_title=True), PAPERS_READ)
    read, places = np.unique(sample.indices, return_inverse=True)
    papers = past.papers[read]
    texts = pl.DataFrame({"title": papers["title"], "abstract": past.abstracts(papers)})
    rows = texts.select(plain_text(pl.all().fill_null(""))).rows()
    return [
        commonest_form(phrase, [rows[place] for place in places[start:end]])
        for phrase, start, end in zip(phrases, sample.indptr, sample.indptr[1:], strict=False)
    ]


def uses_of(phrase: str, text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each form of the phrase, whether it is in the middle of a sentence, and whether it ends a name there."""
    for match in pattern_of(phrase).finditer(text.lower()):
        start, end = match.span()
        if not text[start - 1 : start].isalnum() and " ".join(searched_words(text[start:end])) == phrase:
            yield text[start:end], start > 1 and text[start - 2] not in ".?!:", match[1].strip() in AFTER_NOUNS


@lru_cache(maxsize=1)
def pattern_of(phrase: str) -> re.Pattern[str]:
    words = (rf"{word.removesuffix('y') or word}\w{{0,3}}" for word in phrase.split())
    return re.compile(BETWEEN_WORDS.join(words) + r"\b(?=([ -]?\w*))")


def commonest_form(phrase: str, papers: Sequence[Sequence[str]]) -> str:
    votes, as_nouns = Counter[str](), Counter[str]()
    for title, abstract in papers:
        for form, _, is_noun in uses_of(phrase, title):
            votes[form] += 1
            as_nouns[form[-1].lower()] += 3 * is_noun
        for form, is_inside, is_noun in uses_of(phrase, abstract):
            # Only the middle of a sentence shows which capitals belong to a name.
            votes[form] += IN_PROSE * (2 if form.islower() else 1) if is_inside else 1
            as_nouns[form[-1].lower()] += is_noun
    # It takes the number that it has as a noun: "black holes", though "black hole mass".
    last_letter = min(
        as_nouns, key=lambda letter: (-as_nouns[letter] * (2 if letter == "s" else 1), letter), default=""
    )
    best = min(votes, key=lambda form: (form[-1].lower() != last_letter, -votes[form], form), default=phrase)
    if votes[best] < IN_PROSE:
        best = without_title_case(best, " ".join(abstract for _, abstract in papers))
    return best + ")" * (best.count("(") - best.count(")"))


def without_title_case(form: str, prose: str) -> str:
    lower = set(re.findall(r"\b[a-z]{3,}", prose))
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower() if word[0].lower() in lower else word[0], form)
