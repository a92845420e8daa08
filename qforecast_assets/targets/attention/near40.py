"""The superseded count `near40-v1`, kept for the forecasts that were sealed under it.

A paper's vector holds (1 + ln count) x weight for each of its stems, and a question's holds the weight of each of its
terms. A stem without a weight counts for nothing. A paper is near when the cosine is at least the question's radius.
"""

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import Index, Search
from qforecast_assets.common.text.terms import STOP_WORDS, TermCounts, count_terms
from qforecast_assets.forecasting.features.featurise import DECIMALS

NEAR40 = "near40-v1"
# Its characters are spelled out because regex engines disagree about \w.
WORD = "[0-9a-zß-öø-ɏα-ω]{2,}"
# All that a recount needs to turn a text into stems.
STEM_RULES = {"word": WORD, "stop_words": STOP_WORDS, "snowball_stemmer": "english"}


def count_near(radii: pl.DataFrame, weights: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """The sealed radii with their outcome: null without a radius, and with no `ratio` without later papers."""
    texts = later.select(pl.concat_str("title", "title", "abstract", separator=" ", ignore_nulls=True)).to_series()
    stems, idf = weights.sort("stem")["stem", "weight"]
    index = Index(TermCounts(stems, count_terms(texts, token=WORD).stemmed.onto(stems)), idf=idf.to_numpy())
    each = zip(Search(index, count_terms(radii["terms"], [], r"\S+")).cosines(), radii["radius"], strict=True)
    counts = [None if radius is None else int(np.count_nonzero(cosines >= radius)) for cosines, radius in each]
    # Whole numbers are compared, so that an exactly unchanged share never rises by a rounding error.
    seen, expected = pl.col("near_after") * pl.col("papers_before"), pl.col("near_before") * len(later)
    return radii.with_columns(near_after=pl.Series(counts, dtype=pl.Int64)).with_columns(
        baseline=(expected / pl.col("papers_before")).round(DECIMALS),
        ratio=pl.when(expected > 0).then(seen / expected).round(DECIMALS),
        rising=pl.when(expected > 0).then(seen > expected),
    )
