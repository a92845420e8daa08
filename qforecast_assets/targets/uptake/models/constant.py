"""The training rate."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Rate

MODEL = LinearModel(Rate(by_source=False), rank=10)
