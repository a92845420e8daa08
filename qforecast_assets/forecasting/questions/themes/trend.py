"""How fast an item's share of papers was growing or shrinking at the end of the past."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import softmax

# A paper this many years older counts half as much, so that the trend is today's.
HALF_LIFE = 2.0
# Before its papers are seen, an item's rate is taken to be about this far from zero. Booms are rare, but they happen.
USUAL_RATE = 0.15
RATES = np.linspace(-3, 3, 301)
# The edge of an 80% interval, in standard deviations.
SURE = 1.28


def trends_of(matches: sparse.csr_array, ages: np.ndarray, half_life: float = HALF_LIFE) -> pl.DataFrame:
    """Fits each row's share as an exponential in time, to the papers' ages in years.

    `trend` is the yearly change in the log of the share. `sure_trend` is the end of its 80% interval that is nearer to
    zero, or zero if the interval holds it."""
    weights = 0.5 ** (ages / half_life)
    distinct, counts = np.unique(ages, return_counts=True)
    everyone = np.log(np.exp(-np.outer(RATES, distinct)) @ (counts * 0.5 ** (distinct / half_life)))
    likelihood = -np.outer(matches @ (weights * ages), RATES) - np.outer(matches @ weights, everyone)
    belief = softmax(likelihood - np.abs(RATES) / USUAL_RATE, axis=1)
    rate = belief @ RATES
    spread = np.sqrt(np.maximum(belief @ RATES**2 - rate**2, 0))
    sure = np.sign(rate) * np.maximum(np.abs(rate) - SURE * spread, 0)
    # Rounded, since the last bits differ between machines. Adding zero turns -0.0 into 0.0.
    return pl.DataFrame({"trend": rate.round(4) + 0.0, "sure_trend": sure.round(4) + 0.0})
