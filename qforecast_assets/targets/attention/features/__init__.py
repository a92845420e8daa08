"""One feature, or one group of them, a file."""

from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.features.feature import Feature

FEATURES = Registry[Feature](__name__, "FEATURE")
