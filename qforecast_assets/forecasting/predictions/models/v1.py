"""The published study's six groups of features."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.model import TRAINING_YEARS
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.storage import feature_columns

COLUMNS = (*feature_columns.STRUCTURE, *feature_columns.ENVIRONMENT, *feature_columns.CODED)

MODEL = LinearModel(Logistic(COLUMNS, source=False), rank=50, designed_on=TRAINING_YEARS)
