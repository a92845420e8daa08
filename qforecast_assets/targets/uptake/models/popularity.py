"""The subfield's recent size, share, growth and reviews."""

from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic(tuple(feature_columns.ENVIRONMENT), source=False), rank=40)
