"""How much more recent some papers are than the field's."""

import numpy as np
from scipy import sparse

# A count is drawn towards no change, as if by so many more papers of the field's own ages.
PRIOR_PAPERS = 3


def recency(ages: np.ndarray, half_life: float) -> np.ndarray:
    """A weight for each paper, of mean 1."""
    weights = 0.5 ** (ages / half_life)
    return np.asarray(weights / weights.mean())


def trend(members: sparse.csr_array, ages: np.ndarray, half_life: float) -> np.ndarray:
    """For each row, the log of its papers' share of the recent field over their share of the whole."""
    weights = recency(ages, half_life)
    prior = PRIOR_PAPERS * (weights**2).mean()
    return np.asarray(np.log((members @ weights + prior) / (members.sum(axis=1) + prior)))


def mean_over(members: sparse.csr_array, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of a value that is 0 for a usual paper, and drawn towards that."""
    return np.asarray((members @ (values * weights)) / (members @ weights + PRIOR_PAPERS))


def among_peers(values: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Less the mean of the papers of the same half year, so that a drift of the whole record says nothing (rule 12)."""
    peers = (2 * ages).astype(int)
    return np.asarray(values - (np.bincount(peers, values) / np.maximum(np.bincount(peers), 1))[peers])
