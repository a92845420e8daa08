"""What the past says about where a question's attention is heading."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import held, row_lengths, weigh, with_values
from qforecast_assets.forecasting.attention.authors import author_output
from qforecast_assets.forecasting.attention.neighbourhoods import Neighbourhoods, membership, neighbourhoods
from qforecast_assets.literature.nearness import DECIMALS, FieldPapers, PaperVectors
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES

# Stems are many, so chance gives some of them a trend: each is drawn towards none by this many recent papers.
STEM_PRIOR = 3


def attention_features(
    radii: pl.DataFrame, sources: pl.DataFrame, past: FieldPapers, weights: pl.DataFrame, horizon_years: int
) -> pl.DataFrame:
    """A row for every question, in order. One without a radius has nulls."""
    measured = radii.drop_nulls("radius")
    if measured.is_empty():
        return radii.select("question_id", *(pl.lit(None, pl.Float64).alias(name) for name in ATTENTION_FEATURES))
    vectors = past.vectors(weights)
    around = neighbourhoods(measured, sources, past, vectors)
    centres = around.near @ vectors.matrix
    recent = past.in_last(horizon_years)
    columns = {
        **undated_features(measured, past, vectors, around, centres),
        **paper_trends(past, around),
        **stem_trends(measured, past, vectors, around, centres),
        "recent_share": mean_over(around.near, recent),
        "expected_papers": measured["near_before"].to_numpy() * recent.mean(),
    }
    features = pl.DataFrame(columns).select(
        pl.col(*ATTENTION_FEATURES).round(DECIMALS), question_id=measured["question_id"]
    )
    return radii.select("question_id").join(features, on="question_id", how="left", maintain_order="left")


def mean_over(members: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return np.asarray(members @ values / members.sum(axis=1))


def above_field(members: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return np.asarray(mean_over(members, values) - values.mean())


def trend(members: sparse.sparray, past: FieldPapers, half_life: float, prior: float = 1) -> np.ndarray:
    """For each row's papers. The prior adds ordinary papers, as many as one recent paper counts for."""
    recency = 0.5 ** (past.ages / half_life)
    recency /= recency.mean()
    added = prior * (recency**2).mean()
    return np.asarray(np.log((members @ recency + added) / (members @ np.ones(len(past)) + added)))


def undated_features(
    radii: pl.DataFrame, past: FieldPapers, vectors: PaperVectors, around: Neighbourhoods, centres: sparse.csr_array
) -> dict[str, np.ndarray]:
    radius, near = radii["radius"].to_numpy(), radii["near_before"].to_numpy()
    return {
        "closeness": np.log(radius),
        "term_count": np.log([len(terms.split()) for terms in radii["terms"]]),
        "own_share": np.log1p(around.own.sum(axis=1) / near),
        "rim_crowding": np.log(around.within_rim / near),
        "wide_closeness": np.log(around.wide_radius / radius),
        "cohesion": np.log(row_lengths(centres) / near),
        "author_output": above_field(around.near, author_output(past.papers["authors"])),
        "paper_length": above_field(around.near, np.log1p(np.diff(vectors.matrix.indptr))),
    }


def paper_trends(past: FieldPapers, around: Neighbourhoods) -> dict[str, np.ndarray]:
    return {
        "own_trend": trend(around.own, past, 1),
        "core_trend": trend(around.core, past, 0.5),
        "near_trend": trend(around.near, past, 0.5),
        "near_slow_trend": trend(around.near, past, 2),
        "wide_trend": trend(around.wide, past, 0.5),
        "wide_speedup": trend(around.wide, past, 0.25) - trend(around.wide, past, 2),
        "far_trend": trend(around.far, past, 0.5),
    }


def stem_trends(
    radii: pl.DataFrame, past: FieldPapers, vectors: PaperVectors, around: Neighbourhoods, centres: sparse.csr_array
) -> dict[str, np.ndarray]:
    holders = held(vectors.matrix).T
    fast, middle, slow = (trend(holders, past, half_life, STEM_PRIOR) for half_life in (0.25, 0.5, 2))
    terms = membership([vectors.columns(terms) for terms in radii["terms"]], len(vectors.weights))
    parts = centres.multiply(weigh(terms, vectors.weights))
    by_paper = with_values(vectors.matrix, vectors.matrix.data**2) @ middle
    return {
        "term_trend": mean_over(parts, middle),
        "term_speedup": mean_over(parts, fast - slow),
        "vocabulary_trend": above_field(around.near, by_paper),
    }
