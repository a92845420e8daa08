"""The size and growth of a question's subfield."""

import numpy as np
import polars as pl

from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.period import RECENT_YEARS
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.features.neighbourhood import reviews


def environment_features(count: int, window: Window, field_papers_recent: int) -> pl.DataFrame:
    recent = window.ages <= RECENT_YEARS
    before = ~recent & (window.ages <= 2 * RECENT_YEARS)
    values = {
        "subfield_recent": np.log1p(recent.sum()),
        "subfield_share": recent.sum() / max(field_papers_recent, 1),
        "subfield_growth": np.log1p(recent.sum()) - np.log1p(before.sum()),
        "subfield_reviews": np.log1p((reviews(window) & recent).sum()),
    }
    return pl.DataFrame({name: np.full(count, value) for name, value in values.items()})


def compute(asked: Asked) -> pl.DataFrame:
    return asked.by_subfield(
        lambda cell, window: environment_features(len(cell), window, asked.past.field_papers_recent)
    )


FEATURE = Feature(feature_columns.ENVIRONMENT, compute)
