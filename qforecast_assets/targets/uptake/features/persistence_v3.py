"""Persistence over the whole field, as local-v3 judges it."""

from functools import partial

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.settings import LOCAL_V3, PERSISTENCE_V3
from qforecast_assets.targets.uptake.judged_past import field_persistence

FEATURE = Feature(
    [PERSISTENCE_V3],
    partial(field_persistence, PERSISTENCE_V3, LOCAL_V3),
    needs_cross_encoder=True,
    needs_whole_field=True,
)
