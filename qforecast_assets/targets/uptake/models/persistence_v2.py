"""How directly the years just before the cutoff took the question up, by local-v2."""

from qforecast_assets.study.settings import PERSISTENCE_V2
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic((PERSISTENCE_V2,), source=False), rank=35)
