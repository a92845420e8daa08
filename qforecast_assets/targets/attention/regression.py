"""A regression on the log of the attention ratio. A row without features gets no number."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import nnls

from qforecast_assets.forecasting.features.featurise import DECIMALS
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES

# Which way each feature may move a forecast. One odd period of training can silence a feature, never reverse it.
UNDATED_SIGNS = {"size": 1}
# The regressions forecast ln((ratio + OFFSET) / (1 + OFFSET)): finite at a ratio of 0, and positive when rising.
OFFSET = 0.1
# Related questions repeat each other, so the penalty keeps in step with the rows.
PENALTY_PER_ROW = 0.1
# A small training set is drawn towards no change, as if by this many more rows with this variance.
PRIOR_ROWS, PRIOR_VARIANCE = 20, 0.1
SMALLEST_VARIANCE = 0.01
# In standard deviations. A feature that lies further out says no more than one that lies here.
FURTHEST = 4


@dataclass(frozen=True)
class Regression:
    """Forecasts the log ratio."""

    features: list[str]
    means: np.ndarray
    spreads: np.ndarray
    weights: np.ndarray
    intercept: float

    def log_ratio(self, rows: pl.DataFrame) -> np.ndarray:
        scores = standard_scores(rows.select(self.features).to_numpy(), self.means, self.spreads)
        return np.asarray((scores * self.weights).sum(axis=1) + self.intercept)

    def squared_errors(self, rows: pl.DataFrame) -> np.ndarray:
        """On its own training rows, enlarged to what it would make on new ones."""
        total, fitted = len(rows) + PRIOR_ROWS, np.count_nonzero(self.weights)
        return np.asarray((observed_log_ratio(rows) - self.log_ratio(rows)) ** 2 * total / (total - fitted))


def fit_regression(rows: pl.DataFrame, signs: dict[str, int]) -> Regression:
    """Ridge regression under sign constraints."""
    values, directions = rows.select(*signs).to_numpy(), np.array([*signs.values()])
    # A feature that never varied gets no weight, whatever it is divided by.
    means, spreads = values.mean(axis=0), np.maximum(values.std(axis=0), 10**-DECIMALS)
    scores, targets = standard_scores(values, means, spreads), observed_log_ratio(rows)
    ridge = np.sqrt(PENALTY_PER_ROW * len(rows) + PRIOR_ROWS) * np.eye(len(signs))
    sizes, _ = nnls(np.vstack([scores * directions, ridge]), np.pad(targets - targets.mean(), (0, len(signs))))
    weights = sizes * directions
    intercept = (targets - scores @ weights).sum() / (len(rows) + PRIOR_ROWS)
    return Regression([*signs], means, spreads, weights, float(intercept))


def observed_log_ratio(rows: pl.DataFrame) -> np.ndarray:
    return np.asarray(np.log((rows["ratio"].to_numpy() + OFFSET) / (1 + OFFSET)))


def variance_of(squared_errors: np.ndarray) -> float:
    variance = (squared_errors.sum() + PRIOR_ROWS * PRIOR_VARIANCE) / (len(squared_errors) + PRIOR_ROWS)
    return max(float(variance), SMALLEST_VARIANCE)


def standard_scores(values: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip((values - means) / spreads, -FURTHEST, FURTHEST))


def logistic_scale(variance: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.sqrt(3 * variance) / np.pi)


def in_order(training: Training) -> pl.DataFrame:
    """Sums then have the same last bits, however the rows came."""
    no_change = dict.fromkeys(ATTENTION_FEATURES, 1.0) | {"ratio": 1.0, "rising": False}
    return training.rows.sort("train_cutoff", "question_id") if len(training.rows) else pl.DataFrame([no_change])


def rounded(values: np.ndarray) -> np.ndarray:
    return pl.Series(values).round(DECIMALS).to_numpy()
