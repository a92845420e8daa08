"""How many papers match a question, and how recent they are."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.matched import Matched


def compute(matched: Matched) -> pl.DataFrame:
    past, now = pl.col("matches_past"), pl.col("matches_now")
    return matched.questions.select(
        size=past.log(),
        trend=((now + 1) / (past * pl.col("papers_now") / pl.col("papers_past") + 1)).log(),
        recent_share=now / past,
        expected_papers=now,
    )


FEATURE = Feature(ATTENTION_FEATURES, compute)
