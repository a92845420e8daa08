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
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, LOCAL_V3

BY_WORDING = ["subject_by_opening", "subject_by_title", "subject_log_terms"]
MEASURES = {
    LOCAL_V1: ["by_abstract", "by_opening", "by_title", "similarity", "log_terms"],
    LOCAL_V2: [*BY_WORDING, "cosine", "relevance"],
    LOCAL_V3: [*BY_WORDING, "cosine", "relevance"],
}
# Of the eight candidates. By local-v2, the best is among these for 19 questions in 20.
MOST_READ = 4
# For local-v3, a paper must name this share of a subject of few terms, and nothing of one with many.
NAMED_SHARE, FEW_TERMS, MANY_TERMS = 0.7, 8, 12


def coefficients_file(name: str) -> Path:
    """local-v3 is local-v2, for the papers that name the subject."""
    return Path(__file__).parent / f"{LOCAL_V2 if name == LOCAL_V3 else name}.json"


def with_cosine(candidates: pl.DataFrame) -> pl.DataFrame:
    """Always by MiniLM, so that a label does not depend on the study's embedder."""
    texts = candidates.select("subject", paper_text())
    subjects, papers = (as_matrix(embed(MiniLM(), column.to_list(), "candidates")).astype(float) for column in texts)
    return candidates.with_columns(cosine=(subjects * papers).sum(axis=1))


def with_relevance(candidates: pl.DataFrame) -> pl.DataFrame:
    return candidates.with_columns(relevance=relevance(candidates.select("subject", paper_text()).rows()))


def names_subject(candidates: pl.DataFrame) -> pl.Series:
    """A short question has no word to spare: a paper on the composition of cosmic rays is not on that of the Moon."""
    needed = np.interp(np.expm1(candidates["subject_log_terms"]), [FEW_TERMS, MANY_TERMS], [NAMED_SHARE, 0])
    return candidates["subject_named"] >= pl.Series(needed)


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

    def likeliest(self, candidates: pl.DataFrame, measures: Iterable[str], most: int) -> pl.DataFrame:
        return candidates.filter(self.weighed(measures).rank("ordinal", descending=True).over("question_id") <= most)

    def read_if_named(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """A paper that does not name the subject counts as unrelated. Of the others, only the likeliest are judged."""
        is_named = names_subject(candidates)
        unrelated = candidates.filter(~is_named).with_columns(cosine=0.0, relevance=IRRELEVANT)
        read = with_relevance(with_cosine(self.likeliest(candidates.filter(is_named), BY_WORDING, MOST_READ)))
        return pl.concat([read, unrelated], how="vertical_relaxed")

    def score(self, candidates: pl.DataFrame, most_read: int | None = None) -> pl.DataFrame:
        """With `log_odds` and `direct`. `most_read` spares local-v2 all but a question's likeliest."""
        if self.name == LOCAL_V2:
            candidates = self.likeliest(with_cosine(candidates), [*BY_WORDING, "cosine"], most_read or len(candidates))
            candidates = with_relevance(candidates)
        elif self.name == LOCAL_V3:
            candidates = self.read_if_named(candidates)
        log_odds = self.weighed(MEASURES[self.name])
        return candidates.with_columns(log_odds=log_odds, direct=log_odds >= self.coefficients["threshold"])
