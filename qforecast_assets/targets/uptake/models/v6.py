"""v5 over the whole field: how closely its latest papers speak to the question's subject, whatever the subfield."""

from qforecast_assets.forecasting.predictions.model import PlainModel
from qforecast_assets.study.storage.feature_columns import SUBJECT, over_field
from qforecast_assets.targets.uptake.fitting.meaning import FieldForecaster
from qforecast_assets.targets.uptake.models import TRAINING_YEARS

MODEL = PlainModel(list(map(over_field, SUBJECT)), FieldForecaster, rank=130, designed_on=(*TRAINING_YEARS, 2017, 2019))
