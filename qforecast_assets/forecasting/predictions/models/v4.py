"""Coverage, source and wording."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.model import TRAINING_YEARS
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.storage import feature_columns

MODEL = LinearModel(Logistic(tuple(feature_columns.COVERAGE), words=0.2), rank=110, designed_on=TRAINING_YEARS)
