"""What the past says about where a question's attention is heading."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import held, row_lengths, weigh, with_values
from qforecast_assets.literature.nearness import DECIMALS, FieldPapers, PaperVectors
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.authors import author_output
from qforecast_assets.targets.attention.neighbourhoods import Neighbourhoods, membership, neighbourhoods

# Stems are many, so chance gives some of them a trend: each is drawn towards none by this many recent papers.
STEM_PRIOR = 3
HALF_LIVES = {"fast": 0.25, "middle": 0.5, "yearly": 1, "slow": 2}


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
    by_paper, by_stem = vectors.keep("background", lambda: background(past, vectors))
    recent = past.in_last(horizon_years)
    columns = {
        **undated_features(measured, by_paper, around, centres),
        **paper_trends(by_paper, around),
        **stem_trends(measured, by_stem, vectors, centres),
        "vocabulary_trend": above_field(around.near, by_paper["vocabulary_trend"].to_numpy()),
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


def trend(members: sparse.sparray, recency: pl.Series, prior: float = 1) -> np.ndarray:
    """For each row's papers. The prior adds ordinary papers, as many as one recent paper counts for."""
    weights = recency.to_numpy()
    added = prior * (weights**2).mean()
    return np.asarray(np.log((members @ weights + added) / (members @ np.ones(len(weights)) + added)))


def background(past: FieldPapers, vectors: PaperVectors) -> list[pl.DataFrame]:
    """What does not depend on the question: a row for each paper, and one for each stem."""
    decayed = {name: 0.5 ** (past.ages / half_life) for name, half_life in HALF_LIVES.items()}
    recency = pl.DataFrame({name: weights / weights.mean() for name, weights in decayed.items()})
    holders = held(vectors.matrix).T
    by_stem = pl.DataFrame({name: trend(holders, recency[name], STEM_PRIOR) for name in ("fast", "middle", "slow")})
    by_paper = recency.with_columns(
        author_output=author_output(past.papers["authors"]),
        length=np.log1p(np.diff(vectors.matrix.indptr)),
        vocabulary_trend=with_values(vectors.matrix, vectors.matrix.data**2) @ by_stem["middle"].to_numpy(),
    )
    return [by_paper, by_stem]


def undated_features(
    radii: pl.DataFrame, by_paper: pl.DataFrame, around: Neighbourhoods, centres: sparse.csr_array
) -> dict[str, np.ndarray]:
    radius, near = radii["radius"].to_numpy(), radii["near_before"].to_numpy()
    return {
        "closeness": np.log(radius),
        "term_count": np.log([len(terms.split()) for terms in radii["terms"]]),
        "own_share": np.log1p(around.own.sum(axis=1) / near),
        "rim_crowding": np.log(around.within_rim / near),
        "wide_closeness": np.log(around.wide_radius / radius),
        "cohesion": np.log(row_lengths(centres) / near),
        "author_output": above_field(around.near, by_paper["author_output"].to_numpy()),
        "paper_length": above_field(around.near, by_paper["length"].to_numpy()),
    }


def paper_trends(by_paper: pl.DataFrame, around: Neighbourhoods) -> dict[str, np.ndarray]:
    fast, middle, yearly, slow = by_paper[list(HALF_LIVES)]
    return {
        "own_trend": trend(around.own, yearly),
        "core_trend": trend(around.core, middle),
        "near_trend": trend(around.near, middle),
        "near_slow_trend": trend(around.near, slow),
        "wide_trend": trend(around.wide, middle),
        "wide_speedup": trend(around.wide, fast) - trend(around.wide, slow),
        "far_trend": trend(around.far, middle),
    }


def stem_trends(
    radii: pl.DataFrame, by_stem: pl.DataFrame, vectors: PaperVectors, centres: sparse.csr_array
) -> dict[str, np.ndarray]:
    fast, middle, slow = (trends.to_numpy() for trends in by_stem)
    terms = membership([vectors.columns(terms) for terms in radii["terms"]], len(vectors.weights))
    parts = centres.multiply(weigh(terms, vectors.weights))
    return {"term_trend": mean_over(parts, middle), "term_speedup": mean_over(parts, fast - slow)}
