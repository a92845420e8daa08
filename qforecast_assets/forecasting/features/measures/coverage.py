"""v4's one feature: how much of a question the subfield's best-matching past papers already hold."""

from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import by_block, held, top
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.storage import feature_columns

FEWEST_PAPERS = 3


def coverage_feature(questions: pl.DataFrame, window: Window, rarity: Rarity) -> pl.DataFrame:
    terms = count_terms(questions["question"]).stemmed
    shares = rarity.shares(terms)
    # A term earns half for being in a paper, and the other half for being in its title.
    anywhere, in_title = window.stems, count_terms(window.papers["title"]).stemmed
    credit = ((held(anywhere.onto(terms.vocabulary)) + held(in_title.onto(terms.vocabulary))) / 2).T.tocsr()
    # More papers give a higher best match by chance alone. Averaging over more of them offsets that.
    best = max(FEWEST_PAPERS, round(np.sqrt(len(window)) / 2))
    return by_block(
        len(questions),
        len(window),
        lambda rows: {"coverage": top((shares[rows] @ credit).toarray(), best)[1].sum(axis=1) / best},
    )


FEATURE = Feature(
    feature_columns.COVERAGE, lambda asked: asked.by_subfield(partial(coverage_feature, rarity=asked.past.rarity))
)
