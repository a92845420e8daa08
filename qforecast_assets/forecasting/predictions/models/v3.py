"""The published study's best: the mean of momentum and v2."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.models import momentum, v2
from qforecast_assets.forecasting.predictions.recipes import Average

MODEL = LinearModel(Average((momentum.MODEL.recipe, v2.MODEL.recipe)), rank=90, designed_on=momentum.MODEL.designed_on)
