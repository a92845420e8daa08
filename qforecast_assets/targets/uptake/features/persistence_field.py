"""Persistence over the whole field, as local-v1 judges it."""

from functools import partial

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.settings import LOCAL_V1, PERSISTENCE_FIELD
from qforecast_assets.targets.uptake.judged_past import field_persistence

FEATURE = Feature([PERSISTENCE_FIELD], partial(field_persistence, PERSISTENCE_FIELD, LOCAL_V1), needs_whole_field=True)
