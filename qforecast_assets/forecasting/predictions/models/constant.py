"""The training rate."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.recipes import Rate

MODEL = LinearModel(Rate(by_source=False), rank=10)
