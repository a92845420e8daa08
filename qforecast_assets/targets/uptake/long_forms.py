"""Abbreviations as a window's papers spell them out. An embedder has never heard of most of a field's."""

from collections import Counter

import polars as pl

from qforecast_assets.forecasting.questions.open_questions.abbreviations import USE, definitions_in, singular, spelt_out
from qforecast_assets.literature.corpus.window import Window

VOTING_PAPERS = 9


def long_form_in(window: Window, short: str) -> str | None:
    abstracts = window.papers["abstract"]
    defining = abstracts.filter(abstracts.str.contains(rf"\({short}[se]?\)")).tail(VOTING_PAPERS)
    votes = Counter(definitions_in(abstract, "").get(short, "").lower() for abstract in defining)
    return next((long for long, _ in votes.most_common() if long), None)


def in_full(texts: pl.Series, window: Window) -> list[str]:
    shorts = {singular(short) for text in texts for _, short in USE.findall(text)}
    definitions = {short: long for short in shorts if (long := long_form_in(window, short))}
    return [spelt_out(text, definitions) for text in texts]
