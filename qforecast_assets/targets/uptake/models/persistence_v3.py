"""How directly the whole field took the question up in the years just before the cutoff, by local-v3."""

from qforecast_assets.study.settings import PERSISTENCE_V3
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic((PERSISTENCE_V3,), source=False), rank=36)
