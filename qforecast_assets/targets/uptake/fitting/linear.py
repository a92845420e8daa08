"""A fitted model: weights on centred terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import presence
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.literature.embeddings.embedder import as_matrix

TERMS = pl.Schema({"kind": pl.String, "name": pl.String, "weight": pl.Float64, "mean": pl.Float64})


def dense_design(rows: pl.DataFrame, features: Sequence[str], sources: Sequence[str], dimensions: int) -> np.ndarray:
    """The features, a column for each source, and the embedding. Missing values are NaN."""
    hot = [pl.col("source").eq_missing(source).alias(f"source {source}") for source in sources]
    given = [pl.col(name) if name in rows.columns else pl.lit(None).alias(name) for name in features]
    vectors = as_matrix(rows["embedding"].to_list()) if dimensions else np.empty((len(rows), 0))
    return np.hstack([rows.select(*given, *hot).cast(pl.Float64).to_numpy(), vectors])


def question_words(rows: pl.DataFrame) -> TermCounts:
    """Stop words stay: how a question is put says much about how broad it is."""
    stems = count_terms(rows["question"], stop_words=[]).stemmed
    return TermCounts(stems.vocabulary, presence(stems.matrix))


@dataclass(frozen=True)
class Linear:
    """Rows of TERMS, by kind: feature, source, embedding, word, and intercept (the log-odds at the means)."""

    terms: pl.DataFrame

    def names(self, kind: str) -> pl.Series:
        return self.terms.filter(kind=kind)["name"]

    @property
    def dense_terms(self) -> pl.DataFrame:
        return self.terms.filter(~pl.col("kind").is_in(["word", "intercept"]))

    def deviations(self, rows: pl.DataFrame) -> np.ndarray:
        """How far each dense term lies from its training mean. A missing value lies at it."""
        features, sources = self.names("feature").to_list(), self.names("source").to_list()
        matrix = dense_design(rows, features, sources, len(self.names("embedding")))
        return np.nan_to_num(matrix - self.dense_terms["mean"].to_numpy())

    def word_effects(self, rows: pl.DataFrame) -> tuple[sparse.csr_array, float]:
        """The weight of each known word in each question, and what an average question's words add up to."""
        words = self.terms.filter(kind="word")
        present = question_words(rows).onto(words["name"])
        return present.multiply(words["weight"].to_numpy()).tocsr(), float(
            words["weight"].to_numpy() @ words["mean"].to_numpy()
        )

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        intercept = self.terms.filter(kind="intercept")["weight"].item()
        log_odds = (self.deviations(rows) * self.dense_terms["weight"].to_numpy()).sum(axis=1) + intercept
        if len(self.names("word")):
            effects, average = self.word_effects(rows)
            log_odds += effects.sum(axis=1) - average
        return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -12, 12))))


def has_known_source(rows: pl.DataFrame, sources: Sequence[str]) -> np.ndarray:
    return rows["source"].is_in(list(sources)).fill_null(False).to_numpy()
