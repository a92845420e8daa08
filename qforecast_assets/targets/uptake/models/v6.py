"""v5 over the whole field, whatever the subfield, averaged with the baseline. The two err on different questions."""

from functools import partial

from qforecast_assets.forecasting.predictions.model import PlainModel
from qforecast_assets.study.storage.feature_columns import SUBJECT, over_field
from qforecast_assets.targets.uptake.fitting.meaning import FieldForecaster
from qforecast_assets.targets.uptake.models import TRAINING_YEARS
from qforecast_assets.targets.uptake.models.persistence_v3 import MODEL as BASELINE

MODEL = PlainModel(
    [*map(over_field, SUBJECT), *BASELINE.inputs],
    partial(FieldForecaster, BASELINE),
    rank=130,
    designed_on=(*TRAINING_YEARS, 2017, 2019),
)
