"""How directly the years just before the cutoff took the question up, by local-v2."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.settings import PERSISTENCE_V2

MODEL = LinearModel(Logistic((PERSISTENCE_V2,), source=False), rank=35)
