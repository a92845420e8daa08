"""Metrics under a stratified, paired bootstrap.

A resample is a column of counts: how often each question was drawn. Every metric takes all columns at once.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

RESAMPLES = 2000
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        """From the value on the data, followed by its value on each resample."""
        resampled = values[1:][~np.isnan(values[1:])]
        if np.isnan(values[0]) or not len(resampled):
            return cls(None, None, None)
        return cls(float(values[0]), *np.percentile(resampled, [2.5, 97.5]).tolist())


def groups_of(strata: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(strata, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)


def draws(strata: np.ndarray, resamples: int = RESAMPLES) -> Iterator[np.ndarray]:
    """Blocks of columns. The very first is the data itself; the rest keep each stratum's size."""
    random, step = np.random.default_rng(0), max(1, CELLS_AT_ONCE // len(strata))
    for start in range(0, resamples + 1, step):
        width = min(step, resamples + 1 - start)
        counts = np.empty((len(strata), width), np.float32)
        for rows in groups_of(strata):
            cells = random.integers(len(rows), size=(len(rows), width)) * width + np.arange(width)
            counts[rows] = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        if start == 0:
            counts[:, 0] = 1
        yield counts


def bootstrap(
    statistics: Mapping[Any, Callable[[np.ndarray], np.ndarray]], strata: np.ndarray
) -> dict[Any, np.ndarray]:
    """Each statistic over the same resamples, so that differences between them are paired."""
    blocks = [{name: statistic(counts) for name, statistic in statistics.items()} for counts in draws(strata)]
    return {name: np.concatenate([block[name] for block in blocks]) for name in statistics}


def interval(statistic: Callable[[np.ndarray], np.ndarray], strata: np.ndarray) -> Estimate:
    return Estimate.of(bootstrap({0: statistic}, strata)[0])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0))


def weighted_mean(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return ratio(values.astype(float) @ counts, counts.sum(axis=0))


def weighted_auc(outcomes: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The share of (addressed, not addressed) pairs in the right order, with ties at a half."""
    negatives = np.flatnonzero(~outcomes)[np.argsort(scores[~outcomes], kind="stable")]
    below = np.zeros((len(negatives) + 1, counts.shape[1]), np.float32)
    np.cumsum(counts[negatives], axis=0, out=below[1:])
    under, up_to = (np.searchsorted(scores[negatives], scores[outcomes], side) for side in ("left", "right"))
    positives = counts[outcomes]
    wins = (positives * (below[under] + below[up_to])).sum(axis=0, dtype=float) / 2
    return ratio(wins, positives.sum(axis=0, dtype=float) * below[-1])


def auc(outcomes: np.ndarray, scores: np.ndarray) -> float:
    return float(weighted_auc(outcomes, scores, np.ones((len(outcomes), 1), np.float32))[0])


def auc_within(outcomes: np.ndarray, scores: np.ndarray, strata: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The unweighted mean over the strata that hold both outcomes."""
    each = np.array([weighted_auc(outcomes[rows], scores[rows], counts[rows]) for rows in groups_of(strata)])
    return ratio(np.nansum(each, axis=0), (~np.isnan(each)).sum(axis=0))


def quintile_gap(outcomes: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How much more often the top fifth of the forecast was addressed than the bottom fifth."""
    bottom, top = scores <= np.quantile(scores, 0.2), scores >= np.quantile(scores, 0.8)
    return weighted_mean(outcomes[top], counts[top]) - weighted_mean(outcomes[bottom], counts[bottom])


def kappa(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    a, b = weighted_mean(first, counts), weighted_mean(second, counts)
    chance = a * b + (1 - a) * (1 - b)
    return ratio(weighted_mean(first == second, counts) - chance, 1 - chance)


# From outcomes, scores, strata and counts.
METRICS: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "auc": lambda outcomes, scores, _, counts: weighted_auc(outcomes, scores, counts),
    "auc_within": auc_within,
    "brier": lambda outcomes, scores, _, counts: weighted_mean((scores - outcomes) ** 2, counts),
    "quintile_gap": lambda outcomes, scores, _, counts: quintile_gap(outcomes, scores, counts),
}
