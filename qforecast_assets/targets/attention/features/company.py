"""How the words and the people around an item are faring."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.matched import Matched
from qforecast_assets.targets.attention.recency import among_peers, mean_over, recency, trend

HALF_LIVES = {"fast": 0.3, "year": 1, "slow": 3}
# Under this share of an item's papers, a word may be there by chance.
RARE_SHARE = 0.02


def compute(matched: Matched) -> pl.DataFrame:
    ages, words, rarity, matches = matched.past.ages, matched.words, matched.rarity, matched.matches
    holders, recent = sparse.csr_array(words.T), recency(ages, 1)
    companions, columns = companion_words(matched, holders, recent), {}
    for name, years in HALF_LIVES.items():
        of_words = trend(holders, ages, years)
        fashion = among_peers((words @ (rarity * of_words)) / (words @ rarity + 1), ages)
        columns[f"{name}_vocabulary"] = mean_over(matches, fashion, recency(ages, 2))
        columns[f"{name}_companions"] = (companions @ of_words) / (companions.sum(axis=1) + 0.01)
    people = among_peers(matched.authors @ trend(sparse.csr_array(matched.authors.T).sign(), ages, 1), ages)
    return pl.DataFrame(columns).with_columns(
        author_trend=mean_over(matches, people, recent),
        title_speedup=trend(matched.in_titles, ages, 0.4) - trend(matched.in_titles, ages, 2),
    )


def companion_words(matched: Matched, holders: sparse.csr_array, recent: np.ndarray) -> sparse.csr_array:
    """For each item, a weight for the words that mark its recent papers and have a life outside them too."""
    weighted = sparse.csr_array(matched.matches.multiply(recent))
    inside, everywhere = (weighted @ matched.words).tocoo(), holders @ recent
    share, usual = inside.data / weighted.sum(axis=1)[inside.row], everywhere[inside.col] / len(recent)
    marks = np.maximum(share * np.log((share + RARE_SHARE) / (usual + RARE_SHARE)), 0)
    outside = 1 - inside.data / everywhere[inside.col]
    return sparse.csr_array((marks * outside**2, (inside.row, inside.col)), inside.shape)


FEATURE = Feature(attention_columns.COMPANY, compute)
