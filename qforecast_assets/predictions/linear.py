"""A fitted model: weights on centred terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from qforecast_assets.embeddings.embedder import as_matrix
from qforecast_assets.storage.feature_columns import FEATURES

SOURCE_PREFIX = "source="


def design(rows: pl.DataFrame, sources: Sequence[str], dimensions: int) -> tuple[list[str], np.ndarray]:
    """The name of each term, and a column for each. Missing values are NaN."""
    hot = [pl.col("source").eq_missing(source).alias(SOURCE_PREFIX + source) for source in sources]
    named = rows.select(*FEATURES, *hot).cast(pl.Float64)
    vectors = as_matrix(rows["embedding"].to_list()) if dimensions else np.empty((len(rows), 0))
    return named.columns + ["embedding"] * dimensions, np.hstack([named.to_numpy(), vectors])


@dataclass(frozen=True)
class Linear:
    """Rows of term, weight and training mean. The last is the intercept: the log-odds at the means."""

    terms: pl.DataFrame

    @property
    def sources(self) -> list[str]:
        names = self.terms["term"]
        return names.filter(names.str.starts_with(SOURCE_PREFIX)).str.strip_prefix(SOURCE_PREFIX).to_list()

    def deviations(self, rows: pl.DataFrame) -> np.ndarray:
        """How far each term lies from its training mean. A missing value lies at it."""
        _, matrix = design(rows, self.sources, int((self.terms["term"] == "embedding").sum()))
        return np.nan_to_num(matrix - self.terms["mean"].to_numpy()[:-1])

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        weights = self.terms["weight"].to_numpy()
        log_odds = (self.deviations(rows) * weights[:-1]).sum(axis=1) + weights[-1]
        return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -12, 12))))


@dataclass(frozen=True)
class Forecaster:
    """A question whose source the training set does not have is scored without any source term."""

    with_source: Linear
    without_source: Linear | None

    def split(self, rows: pl.DataFrame) -> list[tuple[Linear, np.ndarray]]:
        known = has_known_source(rows, self.with_source.sources)
        models = (self.with_source, known), (self.without_source, ~known)
        return [(model, np.flatnonzero(mask)) for model, mask in models if model and mask.any()]

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        result = np.full(len(rows), np.nan)
        for model, positions in self.split(rows):
            result[positions] = model.probability(rows[positions])
        return result.round(6)


def has_known_source(rows: pl.DataFrame, sources: Sequence[str]) -> np.ndarray:
    return rows["source"].is_in(list(sources)).fill_null(False).to_numpy()
