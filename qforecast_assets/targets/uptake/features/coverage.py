"""v4's one feature: how much of a question the subfield's best-matching past papers already hold."""

from collections.abc import Collection
from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import by_block, top
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.retrieval import credits
from qforecast_assets.study.storage import feature_columns

FEWEST_PAPERS = 3


def mean_of_best(coverage: np.ndarray) -> np.ndarray:
    """More papers give a higher best match by chance alone. Averaging over more of them offsets that."""
    best = max(FEWEST_PAPERS, round(np.sqrt(coverage.shape[1]) / 2))
    return np.asarray(top(coverage, best)[1].sum(axis=1) / best)


def coverage_of(texts: pl.Series, window: Window, rarity: Rarity, ignored: Collection[str] = ()) -> pl.DataFrame:
    stems = count_terms(texts).stemmed
    shares, credit = rarity.shares(stems, ignored), credits(stems, window)
    return by_block(len(texts), len(window), lambda rows: {"coverage": mean_of_best((shares[rows] @ credit).toarray())})


def coverage_feature(questions: pl.DataFrame, window: Window, rarity: Rarity) -> pl.DataFrame:
    return coverage_of(questions["question"], window, rarity)


FEATURE = Feature[Asked](
    feature_columns.COVERAGE, lambda asked: asked.by_subfield(partial(coverage_feature, rarity=asked.past.rarity))
)
