"""One model a file. A model that a seal names never changes under that name and instrument."""

from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.predictions.model import Model

MODELS = Registry[Model](__name__, "MODEL")
BASELINES = ("date_blind", "persistence")
