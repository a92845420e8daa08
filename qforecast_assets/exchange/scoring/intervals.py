"""How far a score would move had the model been trained on other questions. It works for any model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit, logit

from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.predictions.model import Model, Training

GROUPS = 10
# Student's t for 95%, with one degree of freedom fewer than the groups.
T_95 = 2.262
# No training set of ours can vouch for more.
SUREST = 0.99


def believable(probability: np.ndarray) -> np.ndarray:
    return probability.clip(1 - SUREST, SUREST).round(6)


def without_group(training: Training, group: int) -> Training:
    """Each group takes its share of both outcomes, so that both are always left."""

    def keep(name: str, fit: Callable[[], Frames]) -> Frames:
        return training.keep(f"{name}-without-{group}", fit)

    groups = pl.col("addressed").rank("ordinal") % GROUPS
    return replace(training, rows=training.rows.filter(groups != group), keep=keep, shared={})


def with_interval(model: Model, training: Training, rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's probability and 95% interval, by a jackknife on the log-odds."""

    def log_odds(known: Training) -> np.ndarray:
        return np.asarray(logit(model.fit(known).probability(rows).clip(1e-6, 1 - 1e-6)))

    probability = model.fit(training).probability(rows)
    refits = np.array([log_odds(without_group(training, group)) for group in range(GROUPS)])
    # With the outcomes shared out evenly, the refits all know the rate. Its own error is added.
    rate = np.mean(training.rows["addressed"].to_numpy())
    variance = (GROUPS - 1) * refits.var(axis=0) + 1 / (len(training.rows) * rate * (1 - rate))
    centre, margin = logit(believable(probability)), T_95 * np.sqrt(variance)
    ends = {"probability_low": expit(centre - margin), "probability_high": expit(centre + margin)}
    return pl.DataFrame({name: believable(values) for name, values in ({"probability": probability} | ends).items()})
