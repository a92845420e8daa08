"""The subfield of a question that does not give one."""

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.search import presence
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.subfields import subfield_scores

SMOOTHING_PAPERS = 100


def with_subfields(questions: pl.DataFrame, past: Past) -> pl.DataFrame:
    """Naive Bayes on how many of each subfield's past papers use the question's terms, plus the field's phrases."""
    missing = np.flatnonzero(questions["subfield"].is_null().to_numpy())
    if not len(missing):
        return questions
    windows = [(name, window) for name, window in past.items() if len(window)]
    if not windows:
        raise QforecastError("A subfield is inferred from past papers, and there are none. Ingest papers, or give it.")
    texts, names = questions["question"][missing], [name for name, _ in windows]
    terms = count_terms(texts)
    papers_with = np.array([window.counts.frequency_of(terms.vocabulary) for _, window in windows])
    sizes = np.array([[len(window)] for _, window in windows])
    overall = (papers_with.sum(axis=0) + 1) / (sizes.sum() + 1)
    scores = presence(terms.matrix) @ np.log((papers_with + SMOOTHING_PAPERS * overall) / (sizes + SMOOTHING_PAPERS)).T
    phrases = subfield_scores(pl.DataFrame({"text": texts}).with_columns(categories=pl.lit("")), past.field)
    for row, name, score in phrases.filter(pl.col("subfield").is_in(names)).rows():
        scores[row, names.index(name)] += score
    return questions.with_columns(
        questions["subfield"].clone().scatter(missing, np.array(names)[scores.argmax(axis=1)].tolist())
    )
