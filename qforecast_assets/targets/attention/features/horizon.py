"""How far ahead the forecast looks, since the coefficients serve every horizon."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.matched import Matched


def compute(matched: Matched) -> pl.DataFrame:
    return matched.questions.with_columns(horizon=matched.horizon_years)


FEATURE = Feature(attention_columns.HORIZON, compute)
