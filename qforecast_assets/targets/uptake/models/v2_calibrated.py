"""The mean of v2 and of v1's features with source, Platt-scaled."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Average, Calibrated, Logistic
from qforecast_assets.targets.uptake.models import v1, v2

MODEL = LinearModel(
    Calibrated(Average((v2.MODEL.recipe, Logistic(v1.COLUMNS)))), rank=70, designed_on=v2.MODEL.designed_on
)
