"""The question's embedding and source."""

from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = LinearModel(
    Logistic(embedding=True, c=(0.03, 0.1, 0.3, 1, 3, 10, 30)), rank=60, designed_on=(*TRAINING_YEARS, 2021)
)
