"""The local judges' measures, shared by persistence. benchmarks/fit_local_judge.py fits their coefficients."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.relevance.cross_encoder import IRRELEVANT, relevance
from qforecast_assets.literature.retrieval import OPENING_CHARACTERS
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, LOCAL_V3

MEASURES = {
    LOCAL_V1: ["by_abstract", "by_opening", "by_title", "similarity", "log_terms"],
    LOCAL_V2: ["subject_by_opening", "subject_by_title", "subject_log_terms", "cosine", "relevance"],
    LOCAL_V3: ["subject_by_opening", "subject_by_title", "subject_log_terms", "relevance"],
}
# For local-v3, the share of a subject that a paper must name, by its number of terms.
FEW_TERMS, MANY_TERMS = 8, 12
OF_FEW, OF_MANY = 0.7, 0.5


def coefficients_file(name: str) -> Path:
    return Path(__file__).parent / f"{name}.json"


def with_cosine(candidates: pl.DataFrame) -> pl.DataFrame:
    """Always by MiniLM, so that a label does not depend on the study's embedder."""
    texts = candidates.select("subject", paper_text())
    subjects, papers = (as_matrix(embed(MiniLM(), column.to_list(), "candidates")).astype(float) for column in texts)
    return candidates.with_columns(cosine=(subjects * papers).sum(axis=1))


def with_relevance(candidates: pl.DataFrame) -> pl.DataFrame:
    return candidates.with_columns(relevance=relevance(candidates.select("subject", paper_text()).rows()))


def names_subject(candidates: pl.DataFrame) -> pl.Series:
    """A short question has no word to spare: a paper on the composition of cosmic rays is not on that of the Moon."""
    needed = np.interp(np.expm1(candidates["subject_log_terms"]), [FEW_TERMS, MANY_TERMS], [OF_FEW, OF_MANY])
    return candidates["subject_named"] >= pl.Series(needed)


def relevance_of_openings(candidates: pl.DataFrame) -> pl.Series:
    """The opening says what a paper is about, and takes half as long to read as the abstract."""
    return with_relevance(candidates.with_columns(pl.col("abstract").str.head(OPENING_CHARACTERS)))["relevance"]


def with_relevance_if_named(candidates: pl.DataFrame) -> pl.DataFrame:
    """A paper that does not name the subject is not read, and so is never direct."""
    read, scores = names_subject(candidates).to_numpy(), np.full(len(candidates), IRRELEVANT)
    scores[read] = relevance_of_openings(candidates.filter(read))
    return candidates.with_columns(relevance=scores)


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

    def likeliest(self, candidates: pl.DataFrame, most: int | None) -> pl.DataFrame:
        promise = self.weighed(name for name in MEASURES[self.name] if name != "relevance")
        is_among = promise.rank("ordinal", descending=True).over("question_id") <= (most or len(candidates))
        return candidates.filter(is_among)

    def score(self, candidates: pl.DataFrame, most_read: int | None = None) -> pl.DataFrame:
        """With `log_odds` and `direct`. `most_read` spares the cross-encoder all but a question's likeliest."""
        if self.name == LOCAL_V2:
            candidates = with_relevance(self.likeliest(with_cosine(candidates), most_read))
        elif self.name == LOCAL_V3:
            candidates = with_relevance_if_named(self.likeliest(candidates, most_read))
        log_odds = self.weighed(MEASURES[self.name])
        return candidates.with_columns(log_odds=log_odds, direct=log_odds >= self.coefficients["threshold"])
