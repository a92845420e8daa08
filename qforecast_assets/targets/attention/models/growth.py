"""The trends of the papers and words around a question, with an interval for its ratio."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import nnls
from scipy.special import expit, logit

from qforecast_assets.forecasting.predictions.model import Forecaster, PlainModel, Training
from qforecast_assets.targets.attention.regression import (
    OFFSET,
    UNDATED_SIGNS,
    Regression,
    fit_regression,
    in_order,
    logistic_scale,
    rounded,
    variance_of,
)

TRENDS = ["trend"]
GROWTH_SIGNS = UNDATED_SIGNS | dict.fromkeys(TRENDS, 1)


@dataclass(frozen=True)
class Growth(Forecaster):
    """Errors are logistic. Their variance has a steady part, one that grows with the change foreseen, and chance."""

    regression: Regression
    steady_variance: float
    variance_per_change: float

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return self.forecast(rows)["probability"].to_numpy()

    def forecast(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`ratio` is the median, and `ratio_low` to `ratio_high` the central 80%."""
        centre = self.regression.log_ratio(rows)
        scale = logistic_scale(self.steady_variance + self.variance_per_change * abs(centre) + counting_variance(rows))
        columns = {
            "probability": expit(centre / scale),
            "ratio": as_ratio(centre),
            "ratio_low": as_ratio(centre + logit(0.1) * scale),
            "ratio_high": as_ratio(centre + logit(0.9) * scale),
        }
        return pl.DataFrame({name: rounded(values) for name, values in columns.items()})


def fit(training: Training) -> Growth:
    rows = in_order(training)
    regression = fit_regression(rows, GROWTH_SIGNS)
    changes, unexplained = abs(regression.log_ratio(rows)), regression.squared_errors(rows) - counting_variance(rows)
    (_, per_change), _ = nnls(np.column_stack([np.ones(len(rows)), changes]), unexplained)
    return Growth(regression, variance_of(unexplained - per_change * changes), float(per_change))


def counting_variance(rows: pl.DataFrame) -> np.ndarray:
    """What chance alone adds to the log of a count of papers."""
    return np.asarray(1 / (rows["expected_papers"].to_numpy() + 1))


def as_ratio(log_ratio: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(np.exp(log_ratio) * (1 + OFFSET) - OFFSET, 0))


MODEL = PlainModel([*GROWTH_SIGNS, "expected_papers"], fit, rank=30, designed_on=(1997, 1998, 1999, 2000))
