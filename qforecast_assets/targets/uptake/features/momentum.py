"""How much, and how recently, the subfield was already publishing near a question."""

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import by_block, row_means, top
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.study.storage import feature_columns

RECENT_YEARS = 2


def momentum_features(
    questions: np.ndarray, papers: np.ndarray, ages: np.ndarray, low: float, high: float
) -> pl.DataFrame:
    """From unit vectors, and each paper's age in years."""
    recent, before = ages <= RECENT_YEARS, (ages > RECENT_YEARS) & (ages <= 2 * RECENT_YEARS)
    transposed = papers.reshape(len(papers), questions.shape[1]).T.astype(float)

    def summarise(rows: slice) -> dict[str, np.ndarray]:
        cosines = questions[rows].astype(float) @ transposed
        nearest, similarities = top(cosines, 50)
        near = cosines > low
        near_recent = near[:, recent].sum(axis=1)
        return {
            "similarity_top10": row_means(similarities[:, :10]),
            "similarity_top50": row_means(similarities),
            "near_papers": np.log1p(near.sum(axis=1)),
            "very_near_papers": np.log1p((cosines > high).sum(axis=1)),
            "near_share": row_means(near),
            "recent_share_top50": row_means(recent[nearest]),
            "age_top20": row_means(ages[nearest[:, :20]]),
            "near_growth": np.log1p(near_recent) - np.log1p(near[:, before].sum(axis=1)),
            "near_recent": np.log1p(near_recent),
        }

    return by_block(len(questions), len(papers), summarise)


def compute(asked: Asked) -> pl.DataFrame:
    space = asked.space
    if space is None:
        return pl.DataFrame()

    def measure(questions: pl.DataFrame, window: Window) -> pl.DataFrame:
        vectors = as_matrix(embed(space.embedder, questions["question"].to_list(), "questions"))
        return momentum_features(vectors, space.paper_vectors(window), window.ages, space.low, space.high)

    return asked.by_subfield(measure)


FEATURE = Feature(feature_columns.MOMENTUM, compute, needs_embedder=True)
