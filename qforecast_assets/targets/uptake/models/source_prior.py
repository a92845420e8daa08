"""The training rate of the question's source."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Rate

MODEL = LinearModel(Rate(by_source=True), rank=20)
