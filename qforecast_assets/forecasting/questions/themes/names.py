"""A phrase as its authors write it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.themes.contents import sample_of
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import MARKS

PAPERS_READ = 12
# How many titles a use in the middle of a sentence outweighs.
IN_PROSE = 10
AFTER_NOUNS = frozenset(["", *STOP_WORDS])


def as_written(phrases: Sequence[str], past: Searchable) -> list[str]:
    """The commonest form of each phrase in a few papers that have it in the title: its hyphens, capitals and plural."""
    sample = sample_of(past.matching([Query.of(phrase) for phrase in phrases], in_title=True), PAPERS_READ)
    read, places = np.unique(sample.indices, return_inverse=True)
    papers = past.papers[read]
    texts = pl.DataFrame({"title": papers["title"], "abstract": past.abstracts(papers)}).fill_null("")
    rows = [
        [re.sub(rf"{MARKS}|[$\\]", "", unicodedata.normalize("NFKD", text)) for text in row] for row in texts.rows()
    ]
    return [
        commonest_form(phrase, [rows[place] for place in places[start:end]])
        for phrase, start, end in zip(phrases, sample.indptr, sample.indptr[1:], strict=False)
    ]


def commonest_form(phrase: str, papers: Sequence[Sequence[str]]) -> str:
    words = tuple(phrase.split())
    any_form = r"[-‐‑–/.'’+^_=() ]{1,3}".join(rf"{word.removesuffix('y')}\w{{0,3}}" for word in words)
    pattern = re.compile(rf"\b({any_form})\b(?=([ -]?\w*))", re.IGNORECASE)
    votes, as_nouns = Counter[str](), Counter[str]()
    for title, abstract in papers:
        for text in (title, abstract):
            for match in pattern.finditer(text):
                form, following = match.groups()
                if searched_words(form) == words:
                    # Only the middle of a sentence shows which capitals belong to a name.
                    is_prose = text is abstract and is_inside_sentence(text, match.start())
                    votes[form] += IN_PROSE * (2 if form.islower() else 1) if is_prose else 1
                    as_nouns[form[-1].lower()] += (following.strip().lower() in AFTER_NOUNS) * (
                        3 if text is title else 1
                    )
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


def is_inside_sentence(text: str, place: int) -> bool:
    return place > 1 and text[place - 2] not in ".?!:"
