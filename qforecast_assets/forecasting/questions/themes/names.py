"""A phrase as its authors write it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.themes.contents import sample_of
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import MARKS

PAPERS_READ = 12


def as_written(phrases: Sequence[str], past: Searchable) -> list[str]:
    """The commonest form of each phrase in a few of its papers, with their hyphens, capitals and plurals."""
    sample = sample_of(past.matching([Query.of(phrase) for phrase in phrases]), PAPERS_READ)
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
    pattern = re.compile(
        r"\b" + r"[\W_]{1,2}".join(rf"{word.removesuffix('y')}\w{{0,3}}" for word in words) + r"\b", re.I
    )
    votes = Counter[str]()
    for title, abstract in papers:
        # Only the middle of a sentence shows which capitals belong to a name.
        inside = {match[0] for match in pattern.finditer(abstract) if is_inside_sentence(abstract, match.start())}
        votes.update({form: 20 if form.islower() else 10 for form in inside})
        votes.update(set(pattern.findall(title)))
    forms = [form for form in votes if searched_words(form) == words]
    best = min(forms, key=lambda form: (-votes[form], form), default=phrase)
    # A name that stands alone in titles is mostly in the plural there: "black holes", though "black hole mass".
    in_titles = Counter(form.lower()[-1] for title, _ in papers for form in pattern.findall(title))
    alike = [form for form in forms if form[:-3] == best[: len(form) - 3] and votes[form] >= 10]
    chosen = min(alike, key=lambda form: (-in_titles[form.lower()[-1]], -votes[form], form), default=best)
    return chosen + ")" * (chosen.count("(") - chosen.count(")"))


def is_inside_sentence(text: str, place: int) -> bool:
    return place > 1 and text[place - 2] not in ".?!:"
