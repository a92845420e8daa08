"""v4's one feature: how much of a question the subfield's best-matching past papers already hold."""

from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import by_block, presence, top
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.storage import feature_columns

FEWEST_PAPERS = 3


def credits(stems: TermCounts, window: Window) -> sparse.csr_array:
    """Stems by papers. A stem earns half for being in a paper, and the other half for being in its title."""
    anywhere, in_title = window.stems, window.title_stems
    return ((presence(anywhere.onto(stems.vocabulary)) + presence(in_title.onto(stems.vocabulary))) / 2).T.tocsr()


def mean_of_best(coverage: np.ndarray) -> np.ndarray:
    """More papers give a higher best match by chance alone. Averaging over more of them offsets that."""
    best = max(FEWEST_PAPERS, round(np.sqrt(coverage.shape[1]) / 2))
    return np.asarray(top(coverage, best)[1].sum(axis=1) / best)


def coverage_feature(questions: pl.DataFrame, window: Window, rarity: Rarity) -> pl.DataFrame:
    stems = count_terms(questions["question"]).stemmed
    shares, credit = rarity.shares(stems), credits(stems, window)
    return by_block(
        len(questions), len(window), lambda rows: {"coverage": mean_of_best((shares[rows] @ credit).toarray())}
    )


FEATURE = Feature[Asked](
    feature_columns.COVERAGE, lambda asked: asked.by_subfield(partial(coverage_feature, rarity=asked.past.rarity))
)
