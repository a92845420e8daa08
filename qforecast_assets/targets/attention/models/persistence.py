"""The share of a question's near papers that are recent."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from qforecast_assets.forecasting.predictions.model import Forecaster, PlainModel, Training
from qforecast_assets.targets.attention.regression import (
    in_order,
    rounded,
)

# Keeps persistence in the order of its share, even where training ran the other way.
SMALLEST_SLOPE = 0.1


@dataclass(frozen=True)
class Persistence(Forecaster):
    mean_share: float
    intercept: float
    slope: float

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return rounded(expit(self.intercept + self.slope * (rows["recent_share"].to_numpy() - self.mean_share)))


def fit(training: Training) -> Persistence:
    """A logistic regression, with just enough of a penalty to stay finite on a handful of rows."""
    rows = in_order(training)
    shares, rising = rows["recent_share"].to_numpy(), rows["rising"].cast(pl.Float64).to_numpy()
    design, penalties = np.column_stack([np.ones(len(rows)), shares - shares.mean()]), np.array([1, 0.02])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ weights
        loss = (np.logaddexp(0, log_odds) - rising * log_odds).sum() + penalties @ weights**2 / 2
        return loss, (expit(log_odds) - rising) @ design + penalties * weights

    best = minimize(loss_and_gradient, [0, 1], jac=True, bounds=[(None, None), (SMALLEST_SLOPE, None)], tol=1e-12)
    return Persistence(float(shares.mean()), *best.x.tolist())


MODEL = PlainModel(["recent_share"], fit, rank=20)
