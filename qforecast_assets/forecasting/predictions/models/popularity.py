"""The subfield's recent size, share, growth and reviews."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.storage import feature_columns

MODEL = LinearModel(Logistic(tuple(feature_columns.ENVIRONMENT), source=False), rank=40)
