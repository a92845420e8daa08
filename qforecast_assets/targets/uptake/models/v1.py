"""The published study's six groups of features."""

from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

COLUMNS = (*feature_columns.STRUCTURE, *feature_columns.ENVIRONMENT, *feature_columns.CODED)

MODEL = LinearModel(Logistic(COLUMNS, source=False), rank=50, designed_on=TRAINING_YEARS)
