"""How directly the years just before the cutoff took the question up."""

from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic(tuple(feature_columns.PERSISTENCE), source=False), rank=30)
