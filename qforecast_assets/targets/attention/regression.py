"""A forecast of the log of an item's ratio: a logistic distribution, whose centre and spread are both regressions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit, logit

from qforecast_assets.forecasting.predictions.model import Forecaster

# What is forecast is ln((ratio + OFFSET) / (1 + OFFSET)): finite at a ratio of 0, and positive when rising.
OFFSET = 0.1
USUAL_HORIZON_YEARS = 3
# In standard deviations. A feature that lies further out says no more than one that lies here.
FURTHEST = 4
# Rounding keeps a processor's last bits out of the seals.
DECIMALS = 4


@dataclass(frozen=True)
class Regression(Forecaster):
    # Each feature's mean and standard deviation where it was first fitted.
    scales: dict[str, list[float]]
    # The weights of a constant and of each feature, and then how each changes with the horizon.
    centre: list[float]
    # The same for the log of the spread, which only its first features move.
    spread: list[float]

    @classmethod
    def flat(cls, rows: pl.DataFrame, features: Sequence[str], spread_features: int) -> Self:
        """One that forecasts no change, as a start for fitting."""
        values = {name: rows[name].to_numpy() for name in features}
        scales = {name: rounded([column.mean(), max(column.std(), 1e-3)]) for name, column in values.items()}
        return cls(scales, [0.0] * 2 * (len(features) + 1), [-1.0] + [0.0] * (2 * spread_features + 1))

    def designs(self, rows: pl.DataFrame) -> list[np.ndarray]:
        means, deviations = np.array(list(self.scales.values())).T
        scores = np.clip((rows.select(*self.scales).to_numpy() - means) / deviations, -FURTHEST, FURTHEST)
        plain = np.column_stack([np.ones(len(rows)), scores])
        reach = np.log(rows["horizon"].to_numpy() / USUAL_HORIZON_YEARS)[:, None]
        return [np.hstack([part, part * reach]) for part in (plain, plain[:, : len(self.spread) // 2])]

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return self.forecast(rows)["probability"].to_numpy()

    def forecast(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`ratio` is the median, and `ratio_low` to `ratio_high` the central 80%."""
        for_centre, for_spread = self.designs(rows)
        centre, spread = (for_centre * self.centre).sum(axis=1), np.exp((for_spread * self.spread).sum(axis=1))
        levels = {"ratio": 0.5, "ratio_low": 0.1, "ratio_high": 0.9}
        ratios = {name: as_ratio(centre + logit(level) * spread) for name, level in levels.items()}
        return pl.DataFrame({"probability": expit(centre / spread)} | ratios).select(pl.all().round(6))

    def adjusted(self, rows: pl.DataFrame, weights: np.ndarray, stiffness: float) -> Self:
        """Fitted to rows with a `ratio`, while each coefficient is drawn towards its present value."""
        for_centre, for_spread = self.designs(rows)
        seen, start = np.log((rows["ratio"].to_numpy() + OFFSET) / (1 + OFFSET)), np.array(self.centre + self.spread)
        rose, count = rows["rising"].to_numpy(), len(self.centre)

        def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            """Both the size of the change and whether it was a rise are to be likely."""
            centre, log_spread = for_centre @ coefficients[:count], for_spread @ coefficients[count:]
            spread = np.exp(log_spread)
            error, odds = (seen - centre) / spread, centre / spread
            loss = log_spread + 2 * np.logaddexp(error / 2, -error / 2) + np.logaddexp(0, odds) - rose * odds
            by_error, by_odds, moved = np.tanh(error / 2), expit(odds) - rose, coefficients - start
            by_centre, by_spread = (by_odds - by_error) / spread, 1 - by_error * error - by_odds * odds
            gradient = np.concatenate([(weights * by_centre) @ for_centre, (weights * by_spread) @ for_spread])
            return weights @ loss + stiffness * moved @ moved / 2, gradient + stiffness * moved

        best = rounded(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-12).x)
        return replace(self, centre=best[:count], spread=best[count:])


def as_ratio(log_ratio: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(np.exp(log_ratio) * (1 + OFFSET) - OFFSET, 0))


def rounded(values: Sequence[float] | np.ndarray) -> list[float]:
    return [round(float(value), DECIMALS) for value in values]
