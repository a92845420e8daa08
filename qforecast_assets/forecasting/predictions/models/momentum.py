"""How many past papers lie near the question, and how recent they are, with source."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.model import TRAINING_YEARS
from qforecast_assets.forecasting.predictions.recipes import Logistic
from qforecast_assets.study.storage import feature_columns

MODEL = LinearModel(Logistic(tuple(feature_columns.MOMENTUM)), rank=80, designed_on=(*TRAINING_YEARS, 2019, 2021, 2022))
