"""Coverage, source and wording."""

from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = LinearModel(Logistic(tuple(feature_columns.COVERAGE), words=0.2), rank=110, designed_on=TRAINING_YEARS)
