"""What can be forecast without knowing when any past paper appeared."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from qforecast_assets.forecasting.predictions.model import Forecaster, PlainModel, Training
from qforecast_assets.targets.attention.regression import (
    UNDATED_SIGNS,
    Regression,
    fit_regression,
    in_order,
    logistic_scale,
    rounded,
    variance_of,
)


@dataclass(frozen=True)
class DateBlind(Forecaster):
    regression: Regression
    variance: float

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return rounded(expit(self.regression.log_ratio(rows) / logistic_scale(self.variance)))


def fit(training: Training) -> DateBlind:
    rows = in_order(training)
    regression = fit_regression(rows, UNDATED_SIGNS)
    return DateBlind(regression, variance_of(regression.squared_errors(rows)))


MODEL = PlainModel(UNDATED_SIGNS, fit, rank=10)
