"""How closely past papers speak to the question's subject, its breadth and its source."""

from qforecast_assets.targets.uptake.fitting.meaning import MeaningModel
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = MeaningModel(rank=120, designed_on=(*TRAINING_YEARS, 2017, 2019))
