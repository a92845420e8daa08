"""v3, Platt-scaled."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Calibrated
from qforecast_assets.targets.uptake.models import v3

MODEL = LinearModel(Calibrated(v3.MODEL.recipe), rank=100, designed_on=v3.MODEL.designed_on)
