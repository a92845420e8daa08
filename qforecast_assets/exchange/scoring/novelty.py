"""Whether a question is so unlike the training set that its probability is an extrapolation."""

from collections.abc import Collection

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import presence
from qforecast_assets.common.text.subject import is_asked, spellings, subjects
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.predictions.model import commonest_sources
from qforecast_assets.targets.uptake.features.subject import FEW_TERMS

TAIL = 0.005
FEWEST_KNOWN_TERMS = 0.4
FAR = "past papers are further from it than from almost any training question"


def measure_of_novelty(columns: Collection[str]) -> str:
    """The column by which `unusual` goes: a model's own similarity, if it has one."""
    return next((name for name in ("subject_similarity", "field_similarity") if name in columns), "coverage")


def unusual(rows: pl.DataFrame, training: pl.DataFrame) -> pl.Series:
    """The first way in which each question stands out, or null."""
    if (name := measure_of_novelty(rows.columns)) != "coverage":
        # v5 and v6 weigh no words and bound what they measure, so only a question far from the field is beyond them.
        far = pl.col(name) < np.quantile(training[name].to_numpy(), TAIL)
        return rows.select(unusual=pl.when(far).then(pl.lit(FAR))).to_series()
    terms = count_terms(rows["question"]).stemmed
    known = presence(terms.onto(count_terms(training["question"]).stemmed.vocabulary)).sum(axis=1)
    length = pl.col("question").str.count_matches(r"\S+")
    coverage, lengths = training["coverage"].to_numpy(), training.select(length).to_series().to_numpy()
    signs = {
        "past papers hold less of it than of almost any training question": pl.col("coverage")
        < np.quantile(coverage, TAIL),
        "past papers hold more of it than of any training question": pl.col("coverage") > coverage.max(),
        "most of its terms are in no training question": pl.lit(
            pl.Series(known < FEWEST_KNOWN_TERMS * np.diff(terms.matrix.indptr))
        ),
        "it is longer than any training question": length > lengths.max(),
        "it is shorter than any training question": length < lengths.min(),
    }
    return rows.select(
        unusual=pl.coalesce(pl.when(sign).then(pl.lit(text)) for text, sign in signs.items())
    ).to_series()


def is_short(questions: pl.Series) -> pl.Series:
    about = subjects(questions)
    return pl.Series([len(stems) <= FEW_TERMS for stems in spellings(about)]) & is_asked(questions, about)


def too_short(rows: pl.DataFrame, training: pl.DataFrame) -> pl.Series:
    """A short question in its author's own words: v5 scores all of them alike, and v4 goes by their wording."""
    has_source = rows["source"].is_in(commonest_sources(training)).fill_null(False)
    return (is_short(rows["question"]) & ~has_source).alias("too_short")
