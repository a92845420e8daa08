"""How directly the whole field took the question up in the years just before the cutoff, by local-v1."""

from qforecast_assets.study.settings import PERSISTENCE_FIELD
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic((PERSISTENCE_FIELD,), source=False), rank=34)
