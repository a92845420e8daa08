"""The local judges' measures, shared by persistence. benchmarks/fit_local_judge.py fits their coefficients."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.relevance.cross_encoder import DIRECTNESS, RELEVANCE, CrossEncoder
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, LOCAL_V3

BY_WORDING = ["subject_by_opening", "subject_by_title", "subject_log_terms"]
MEASURES = {
    LOCAL_V1: ["by_abstract", "by_opening", "by_title", "similarity", "log_terms"],
    LOCAL_V2: [*BY_WORDING, "cosine", "relevance"],
    LOCAL_V3: [*BY_WORDING, "subject_named", "cosine", "directness"],
}
# Of the eight candidates. By local-v2, the best is among these for 19 questions in 20.
MOST_READ = 4


def coefficients_file(name: str) -> Path:
    return Path(__file__).parent / f"{name}.json"


def with_cosine(candidates: pl.DataFrame) -> pl.DataFrame:
    """Always by MiniLM, so that a label does not depend on the study's embedder."""
    texts = candidates.select("subject", paper_text())
    subjects, papers = (as_matrix(embed(MiniLM(), column.to_list(), "candidates")).astype(float) for column in texts)
    return candidates.with_columns(cosine=(subjects * papers).sum(axis=1))


def with_reading(candidates: pl.DataFrame, column: str, reader: CrossEncoder) -> pl.DataFrame:
    return candidates.with_columns(pl.Series(column, reader.scores(candidates.select("subject", paper_text()).rows())))


def likeliest(candidates: pl.DataFrame, promise: pl.Expr, most: int) -> pl.DataFrame:
    return candidates.filter(promise.rank("ordinal", descending=True).over("question_id") <= most)


class LocalJudge:
    """A fixed logistic model of whether a candidate engages its question directly."""

    def __init__(self, name: str, coefficients: dict[str, float] | None = None) -> None:
        self.name = name
        self.coefficients = coefficients or json.loads(coefficients_file(name).read_bytes())

    @property
    def description(self) -> str:
        return f"{self.name} {digest_of(self.coefficients)[:16]}" + f" {DIRECTNESS.name}" * (self.name == LOCAL_V3)

    def weighed(self, measures: Iterable[str]) -> pl.Expr:
        return sum(
            (self.coefficients[name] * pl.col(name) for name in measures), pl.lit(self.coefficients["intercept"])
        )

    def score(self, candidates: pl.DataFrame, most_read: int | None = None) -> pl.DataFrame:
        """With `log_odds` and `direct`. `most_read` spares local-v2 all but a question's likeliest."""
        if self.name == LOCAL_V2:
            promise = self.weighed([*BY_WORDING, "cosine"])
            candidates = likeliest(with_cosine(candidates), promise, most_read or len(candidates))
            candidates = with_reading(candidates, "relevance", RELEVANCE)
        elif self.name == LOCAL_V3:
            promise = self.weighed([*BY_WORDING, "subject_named", "cosine"])
            candidates = with_reading(likeliest(with_cosine(candidates), promise, MOST_READ), "directness", DIRECTNESS)
        log_odds = self.weighed(MEASURES[self.name])
        return candidates.with_columns(log_odds=log_odds, direct=log_odds >= self.coefficients["threshold"])
