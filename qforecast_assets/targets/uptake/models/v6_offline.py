"""For a study that downloads nothing: coverage and persistence over the whole field, and source."""

from qforecast_assets.study.settings import PERSISTENCE_FIELD
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic

MODEL = LinearModel(Logistic(("field_coverage", PERSISTENCE_FIELD)), rank=115)
