"""How closely past papers speak to the question's subject, its breadth and its source."""

from qforecast_assets.forecasting.predictions.model import PlainModel
from qforecast_assets.study.storage.feature_columns import SUBJECT
from qforecast_assets.targets.uptake.fitting.meaning import MeaningForecaster
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = PlainModel(SUBJECT, MeaningForecaster, rank=120, designed_on=(*TRAINING_YEARS, 2017, 2019))
