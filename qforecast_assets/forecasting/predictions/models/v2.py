"""The question's embedding and source."""

from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.model import TRAINING_YEARS
from qforecast_assets.forecasting.predictions.recipes import Logistic

MODEL = LinearModel(
    Logistic(embedding=True, c=(0.03, 0.1, 0.3, 1, 3, 10, 30)), rank=60, designed_on=(*TRAINING_YEARS, 2021)
)
