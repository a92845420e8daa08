"""What an item's own counts say."""

import numpy as np
import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.counting import NOW_YEARS
from qforecast_assets.targets.attention.matched import Matched
from qforecast_assets.targets.attention.recency import trend

HALF_LIVES = {"quarter_trend": 0.25, "half_year_trend": 0.5, "year_trend": 1, "slow_trend": 2, "slowest_trend": 4}


def compute(matched: Matched) -> pl.DataFrame:
    matches, ages = matched.matches, matched.past.ages
    total, is_now = matches.sum(axis=1), ages < NOW_YEARS
    now, even = matches @ is_now.astype(float), total * is_now.mean()
    years = ages.astype(int)[:, None] == np.unique(ages.astype(int))
    yearly, due = matches @ years.astype(float), np.outer(total, years.mean(axis=0))
    columns = {
        "size": np.log1p(np.maximum(now, even)),
        "lead": np.log((np.maximum(now, even) + 0.5) / (even + 0.5)),
        "dip": np.log((np.minimum(now, even) + 2) / (even + 2)),
        "unevenness": np.log1p(((yearly - due) ** 2 / (due + 1)).mean(axis=1)),
    }
    return pl.DataFrame(columns | {name: trend(matches, ages, years) for name, years in HALF_LIVES.items()})


FEATURE = Feature(attention_columns.COUNTS, compute)
