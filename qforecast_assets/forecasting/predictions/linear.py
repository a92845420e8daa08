"""A fitted model: weights on centred terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import held
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.literature.embeddings.embedder import as_matrix
from qforecast_assets.study.storage.feature_columns import FEATURES

TERMS = pl.Schema({"kind": pl.String, "name": pl.String, "weight": pl.Float64, "mean": pl.Float64})


def dense_design(rows: pl.DataFrame, sources: Sequence[str], dimensions: int) -> np.ndarray:
    """The features, a column for each source, and the embedding. Missing values are NaN."""
    hot = [pl.col("source").eq_missing(source).alias(f"source {source}") for source in sources]
    vectors = as_matrix(rows["embedding"].to_list()) if dimensions else np.empty((len(rows), 0))
    return np.hstack([rows.select(*FEATURES, *hot).cast(pl.Float64).to_numpy(), vectors])


def question_words(rows: pl.DataFrame) -> TermCounts:
    """Stop words stay: how a question is put says much about how broad it is."""
    stems = count_terms(rows["question"], stop_words=[]).stemmed
    return TermCounts(stems.vocabulary, held(stems.matrix))


@dataclass(frozen=True)
class Linear:
    """Rows of TERMS, by kind: feature, source, embedding, word, and last the log-odds at the means."""

    terms: pl.DataFrame

    def names(self, kind: str) -> pl.Series:
        return self.terms.filter(kind=kind)["name"]

    @property
    def dense_terms(self) -> pl.DataFrame:
        return self.terms.filter(~pl.col("kind").is_in(["word", "intercept"]))

    def deviations(self, rows: pl.DataFrame) -> np.ndarray:
        """How far each dense term lies from its training mean. A missing value lies at it."""
        matrix = dense_design(rows, self.names("source").to_list(), len(self.names("embedding")))
        return np.nan_to_num(matrix - self.dense_terms["mean"].to_numpy())

    def word_effects(self, rows: pl.DataFrame) -> tuple[sparse.csr_array, float]:
        """The weight of each known word in each question, and what an average question's words add up to."""
        words = self.terms.filter(kind="word")
        present = question_words(rows).onto(words["name"])
        return present.multiply(words["weight"].to_numpy()).tocsr(), float(
            words["weight"].to_numpy() @ words["mean"].to_numpy()
        )

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        log_odds = (self.deviations(rows) * self.dense_terms["weight"].to_numpy()).sum(axis=1) + self.terms["weight"][
            -1
        ]
        if len(self.names("word")):
            effects, average = self.word_effects(rows)
            log_odds += effects.sum(axis=1) - average
        return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -12, 12))))


@dataclass(frozen=True)
class Forecaster:
    """A question whose source the training set does not have is scored without any source term."""

    with_source: Linear
    without_source: Linear | None

    def split(self, rows: pl.DataFrame) -> list[tuple[Linear, np.ndarray]]:
        known = has_known_source(rows, self.with_source.names("source").to_list())
        models = (self.with_source, known), (self.without_source, ~known)
        return [(model, np.flatnonzero(mask)) for model, mask in models if model and mask.any()]

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        result = np.full(len(rows), np.nan)
        for model, positions in self.split(rows):
            result[positions] = model.probability(rows[positions])
        return result.round(6)


def has_known_source(rows: pl.DataFrame, sources: Sequence[str]) -> np.ndarray:
    return rows["source"].is_in(list(sources)).fill_null(False).to_numpy()
