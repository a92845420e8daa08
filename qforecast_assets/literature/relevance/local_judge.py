"""The local judges' measures, shared by persistence. benchmarks/fit_local_judge.py fits their coefficients."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.relevance.cross_encoder import relevance
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2

MEASURES = {
    LOCAL_V1: ["by_abstract", "by_opening", "by_title", "similarity", "log_terms"],
    LOCAL_V2: ["subject_by_opening", "subject_by_title", "subject_log_terms", "cosine", "relevance"],
}


def coefficients_file(name: str) -> Path:
    return Path(__file__).parent / f"{name}.json"


def with_cosine(candidates: pl.DataFrame) -> pl.DataFrame:
    """Always by MiniLM, so that a label does not depend on the study's embedder."""
    texts = candidates.select("subject", paper_text())
    subjects, papers = (as_matrix(embed(MiniLM(), column.to_list(), "candidates")).astype(float) for column in texts)
    return candidates.with_columns(cosine=(subjects * papers).sum(axis=1))


def with_relevance(candidates: pl.DataFrame) -> pl.DataFrame:
    return candidates.with_columns(relevance=relevance(candidates.select("subject", paper_text()).rows()))


class LocalJudge:
    """A fixed logistic model of whether a candidate engages its question directly."""

    def __init__(self, name: str, coefficients: dict[str, float] | None = None) -> None:
        self.name = name
        self.coefficients = coefficients or json.loads(coefficients_file(name).read_bytes())

    @property
    def description(self) -> str:
        return f"{self.name} {digest_of(self.coefficients)[:16]}"

    def weighed(self, measures: Iterable[str]) -> pl.Expr:
        return sum(
            (self.coefficients[name] * pl.col(name) for name in measures), pl.lit(self.coefficients["intercept"])
        )

    def score(self, candidates: pl.DataFrame, most_read: int | None = None) -> pl.DataFrame:
        """With `log_odds` and `direct`. `most_read` spares the cross-encoder all but a question's likeliest."""
        if self.name == LOCAL_V2:
            candidates = with_cosine(candidates)
            if most_read:
                promise = self.weighed(name for name in MEASURES[LOCAL_V2] if name != "relevance")
                candidates = candidates.filter(
                    promise.rank("ordinal", descending=True).over("question_id") <= most_read
                )
            candidates = with_relevance(candidates)
        log_odds = self.weighed(MEASURES[self.name])
        return candidates.with_columns(log_odds=log_odds, direct=log_odds >= self.coefficients["threshold"])
