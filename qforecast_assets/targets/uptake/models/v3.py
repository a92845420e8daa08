"""The published study's best: the mean of momentum and v2."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Average
from qforecast_assets.targets.uptake.models import momentum, v2

MODEL = LinearModel(Average((momentum.MODEL.recipe, v2.MODEL.recipe)), rank=90, designed_on=momentum.MODEL.designed_on)
