"""Metrics under a stratified, paired bootstrap.

A resample is a column of counts: how often each question was drawn. Every metric takes all columns at once.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

RESAMPLES = 2000
CELLS_AT_ONCE = 4_000_000
# With fewer distinct questions, resamples repeat a handful of values and their spread means nothing.
FEWEST_QUESTIONS, FEWEST_OF_EACH_OUTCOME = 20, 5
TOO_FEW, NO_SPREAD = "too few questions for an interval", "the same in every resample"
Statistic = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    # Why there is no interval.
    note: str | None = None

    @classmethod
    def of(cls, values: np.ndarray, enough: bool) -> Estimate:
        """From the value on the data, followed by its value on each resample."""
        resampled = values[1:][~np.isnan(values[1:])]
        if np.isnan(values[0]) or not len(resampled):
            return cls(None)
        if not enough:
            return cls(float(values[0]), note=TOO_FEW)
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        if np.isclose(low, high):
            return cls(float(values[0]), note=NO_SPREAD)
        return cls(float(values[0]), low, high)


def groups_of(strata: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(strata, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)


def draws(strata: np.ndarray, clusters: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Blocks of columns. The very first is the data itself; the rest keep each stratum's size.

    Rows of one cluster are drawn together, within the stratum of the first of them.
    """
    first_rows = np.arange(len(strata))
    if clusters is not None:
        _, first, cluster_of_row = np.unique(clusters, return_index=True, return_inverse=True)
        first_rows = first[cluster_of_row]
    units, unit_of_row = np.unique(first_rows, return_inverse=True)
    random, step = np.random.default_rng(0), max(1, CELLS_AT_ONCE // len(strata))
    for start in range(0, RESAMPLES + 1, step):
        width = min(step, RESAMPLES + 1 - start)
        counts = np.empty((len(units), width), np.float32)
        for rows in groups_of(strata[units]):
            cells = random.integers(len(rows), size=(len(rows), width)) * width + np.arange(width)
            counts[rows] = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        if start == 0:
            counts[:, 0] = 1
        yield counts[unit_of_row]


def bootstrap(
    statistics: Mapping[Any, Statistic], strata: np.ndarray, clusters: np.ndarray | None = None
) -> dict[Any, np.ndarray]:
    """Each statistic over the same resamples, so that differences between them are paired."""
    blocks = [{name: statistic(counts) for name, statistic in statistics.items()} for counts in draws(strata, clusters)]
    return {name: np.concatenate([block[name] for block in blocks]) for name in statistics}


def interval(statistic: Statistic, strata: np.ndarray, clusters: np.ndarray | None = None) -> Estimate:
    questions = len(strata if clusters is None else np.unique(clusters))
    return Estimate.of(bootstrap({0: statistic}, strata, clusters)[0], enough=questions >= FEWEST_QUESTIONS)


def enough_to_rank(outcomes: np.ndarray, clusters: np.ndarray) -> bool:
    fewest = min(len(np.unique(clusters[outcomes])), len(np.unique(clusters[~outcomes])))
    return len(np.unique(clusters)) >= FEWEST_QUESTIONS and fewest >= FEWEST_OF_EACH_OUTCOME


def in_mixed_strata(outcomes: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """The rows that a within-source AUC rests on."""
    return np.isin(strata, np.intersect1d(strata[outcomes], strata[~outcomes]))


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0))


def weighted_mean(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return ratio(values.astype(float) @ counts, counts.sum(axis=0))


def weighted_median(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(counts[order], axis=0)
    return np.asarray(values[order][(2 * reached >= reached[-1]).argmax(axis=0)])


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


def auc_of_pairs_within(outcomes: np.ndarray, scores: np.ndarray, strata: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of the pairs that lie in one stratum, so that a small stratum has little weight."""
    groups = groups_of(strata)
    each = np.array([weighted_auc(outcomes[rows], scores[rows], counts[rows]) for rows in groups])
    pairs = np.array(
        [(1.0 * outcomes[rows] @ counts[rows]) * (1.0 * ~outcomes[rows] @ counts[rows]) for rows in groups]
    )
    return ratio(np.nansum(each * pairs, axis=0), pairs.sum(axis=0))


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
    "auc_same_cutoff": auc_of_pairs_within,
    "brier": lambda outcomes, scores, _, counts: weighted_mean((scores - outcomes) ** 2, counts),
    "quintile_gap": lambda outcomes, scores, _, counts: quintile_gap(outcomes, scores, counts),
}
