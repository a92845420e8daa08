"""The question's own unit vector."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.embeddings.embedder import embed


def compute(asked: Asked) -> pl.DataFrame:
    if asked.space is None:
        return pl.DataFrame()
    vectors = embed(asked.space.embedder, asked.questions["question"].to_list(), "questions")
    return pl.DataFrame({"embedding": pl.Series(vectors, dtype=pl.Binary)})


FEATURE = Feature(["embedding"], compute, needs_embedder=True, types={"embedding": pl.Binary})
