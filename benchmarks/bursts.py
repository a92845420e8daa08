"""Kleinberg's burst detection, as bibliometric tools offer it: two states, over yearly batches of papers.

J. Kleinberg, "Bursty and hierarchical structure in streams" (2002)."""

import numpy as np

# The rate in a burst, over the usual rate.
SCALE = 2
# The cost of entering a burst. Tools start at 1, and their users lower it until they have bursts enough.
GAMMAS = (1, 0.5, 0.25, 0)


def open_burst_weights(matches: np.ndarray, papers: np.ndarray, gamma: float) -> np.ndarray:
    """For each row of yearly counts, the weight of the burst that lasts to the final year, or 0 if there is none."""
    usual = np.maximum(matches.sum(axis=1, keepdims=True), 1) / (papers.sum() + 1)
    high = np.minimum(SCALE * usual, 0.9999)
    gains = matches * np.log(high / usual) + (papers - matches) * np.log((1 - high) / (1 - usual))
    entry = gamma * np.log(len(papers))
    # Viterbi: the best total gain of a path that ends in each state, and the weight of the burst that it is in.
    calm, bursting, weight = np.zeros(len(matches)), np.full(len(matches), -np.inf), np.zeros(len(matches))
    for gain in gains.T:
        weight = np.where(bursting >= calm - entry, weight, 0) + gain
        calm, bursting = np.maximum(calm, bursting), np.maximum(bursting, calm - entry) + gain
    return np.where(bursting > calm, weight, 0)


def strongest_bursts(matches: np.ndarray, papers: np.ndarray, count: int) -> np.ndarray:
    """The rows whose open bursts weigh most."""
    for gamma in GAMMAS:
        weights = open_burst_weights(matches, papers, gamma)
        if np.count_nonzero(weights) >= count:
            break
    return np.argsort(-weights, kind="stable")[: min(count, np.count_nonzero(weights))]
