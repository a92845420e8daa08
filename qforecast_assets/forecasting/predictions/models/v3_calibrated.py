"""v3, Platt-scaled."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.models import v3
from qforecast_assets.forecasting.predictions.recipes import Calibrated

MODEL = LinearModel(Calibrated(v3.MODEL.recipe), rank=100, designed_on=v3.MODEL.designed_on)
