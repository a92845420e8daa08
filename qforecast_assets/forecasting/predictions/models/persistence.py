"""How directly the years just before the cutoff took the question up."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.storage import feature_columns

MODEL = LinearModel(Logistic(tuple(feature_columns.PERSISTENCE), source=False), rank=30)
