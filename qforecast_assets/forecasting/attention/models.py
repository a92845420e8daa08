"""The three forecasters of attention. Rows without features get null forecasts."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import minimize, nnls
from scipy.special import expit, logit

from qforecast_assets.literature.nearness import DECIMALS
from qforecast_assets.study.settings import ATTENTION_MODELS

# Which way each feature may move a forecast. One odd period of training can silence a feature, never reverse it.
UNDATED_SIGNS = {
    "closeness": -1,
    "term_count": -1,
    "own_share": 1,
    "rim_crowding": 1,
    "wide_closeness": 1,
    "cohesion": -1,
    "author_output": -1,
    "paper_length": 1,
}
TRENDS = [
    "own_trend",
    "core_trend",
    "near_trend",
    "near_slow_trend",
    "wide_trend",
    "wide_speedup",
    "far_trend",
    "term_trend",
    "term_speedup",
    "vocabulary_trend",
]
GROWTH_SIGNS = UNDATED_SIGNS | dict.fromkeys(TRENDS, 1)
# The regressions forecast ln((ratio + OFFSET) / (1 + OFFSET)): finite at a ratio of 0, and positive when rising.
OFFSET = 0.1
# Related questions repeat each other, so the penalty keeps in step with the rows.
PENALTY_PER_ROW = 0.1
# A small training set is drawn towards no change, as if by this many more rows with this variance.
PRIOR_ROWS, PRIOR_VARIANCE = 20, 0.1
SMALLEST_VARIANCE = 0.01
# In standard deviations. A feature that lies further out says no more than one that lies here.
FURTHEST = 4
# Keeps persistence in the order of its share, even where training ran the other way.
SMALLEST_SLOPE = 0.1


@dataclass(frozen=True)
class Persistence:
    mean_share: float
    intercept: float
    slope: float

    def predict(self, rows: pl.DataFrame) -> pl.DataFrame:
        shares = rows["recent_share"].to_numpy()
        return forecasts(probability=expit(self.intercept + self.slope * (shares - self.mean_share)))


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


@dataclass(frozen=True)
class DateBlind:
    regression: Regression
    variance: float

    def predict(self, rows: pl.DataFrame) -> pl.DataFrame:
        return forecasts(probability=expit(self.regression.log_ratio(rows) / logistic_scale(self.variance)))


@dataclass(frozen=True)
class Growth:
    """Errors are logistic. Their variance has a steady part, one that grows with the change foreseen, and chance."""

    regression: Regression
    steady_variance: float
    variance_per_change: float

    def predict(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`ratio` is the median, and `ratio_low` to `ratio_high` the central 80%."""
        centre = self.regression.log_ratio(rows)
        scale = logistic_scale(self.steady_variance + self.variance_per_change * abs(centre) + counting_variance(rows))
        return forecasts(
            probability=expit(centre / scale),
            ratio=as_ratio(centre),
            ratio_low=as_ratio(centre + logit(0.1) * scale),
            ratio_high=as_ratio(centre + logit(0.9) * scale),
        )


Forecaster = Persistence | DateBlind | Growth


def fit(model_name: str, training: pl.DataFrame) -> Forecaster:
    """Needs at least one row with a ratio, and passes over those without."""
    rows = training.drop_nulls("ratio").sort("train_cutoff", "question_id")
    if rows.is_empty():
        raise ValueError("No training row has a ratio.")
    match model_name:
        case "persistence":
            return fit_persistence(rows)
        case "date_blind":
            return fit_date_blind(rows)
        case "growth":
            return fit_growth(rows)
    raise ValueError(f"No attention model is called {model_name!r}. Choose one of {', '.join(ATTENTION_MODELS)}.")


def fit_persistence(rows: pl.DataFrame) -> Persistence:
    """A logistic regression, with just enough of a penalty to stay finite on a handful of rows."""
    shares, rising = rows["recent_share"].to_numpy(), rows["rising"].cast(pl.Float64).to_numpy()
    design, penalties = np.column_stack([np.ones(len(rows)), shares - shares.mean()]), np.array([1, 0.02])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ weights
        loss = (np.logaddexp(0, log_odds) - rising * log_odds).sum() + penalties @ weights**2 / 2
        return loss, (expit(log_odds) - rising) @ design + penalties * weights

    best = minimize(loss_and_gradient, [0, 1], jac=True, bounds=[(None, None), (SMALLEST_SLOPE, None)], tol=1e-12)
    return Persistence(float(shares.mean()), *best.x.tolist())


def fit_date_blind(rows: pl.DataFrame) -> DateBlind:
    regression = fit_regression(rows, UNDATED_SIGNS)
    return DateBlind(regression, variance_of(regression.squared_errors(rows)))


def fit_growth(rows: pl.DataFrame) -> Growth:
    regression = fit_regression(rows, GROWTH_SIGNS)
    changes, unexplained = abs(regression.log_ratio(rows)), regression.squared_errors(rows) - counting_variance(rows)
    (_, per_change), _ = nnls(np.column_stack([np.ones(len(rows)), changes]), unexplained)
    return Growth(regression, variance_of(unexplained - per_change * changes), float(per_change))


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


def counting_variance(rows: pl.DataFrame) -> np.ndarray:
    """What chance alone adds to the log of a count of papers."""
    return np.asarray(1 / (rows["expected_papers"].to_numpy() + 1))


def logistic_scale(variance: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.sqrt(3 * variance) / np.pi)


def as_ratio(log_ratio: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(np.exp(log_ratio) * (1 + OFFSET) - OFFSET, 0))


def forecasts(**columns: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(columns).select(pl.all().fill_nan(None).round(DECIMALS))
