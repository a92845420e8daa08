"""How many past papers lie near the question, and how recent they are, with source."""

from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Logistic
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = LinearModel(Logistic(tuple(feature_columns.MOMENTUM)), rank=80, designed_on=(*TRAINING_YEARS, 2019, 2021, 2022))
