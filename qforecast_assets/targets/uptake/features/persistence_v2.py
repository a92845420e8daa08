"""Persistence as local-v2 judges it."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.study.settings import LOCAL_V2, PERSISTENCE_V2
from qforecast_assets.targets.uptake.features.persistence import persistence_by


def compute(asked: Asked) -> pl.DataFrame:
    return persistence_by(LOCAL_V2, asked).rename({"persistence": PERSISTENCE_V2})


FEATURE = Feature([PERSISTENCE_V2], compute, needs_cross_encoder=True)
