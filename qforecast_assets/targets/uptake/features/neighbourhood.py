"""v1's features of the past papers whose wording is nearest a question: evidence and novelty."""

from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import Search, by_block, row_means, top
from qforecast_assets.common.text.sentences import CONFLICT
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.field import Field
from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.features.wording import facilities_named

NEAR_COSINE = 0.15
REVIEW = r"(We|we|I|This|this|A|a) ([a-z]+ )?review|(An|an) overview"


def reviews(window: Window) -> np.ndarray:
    return window.texts.str.contains(REVIEW).to_numpy()


def neighbourhood_features(questions: pl.DataFrame, window: Window, field: Field) -> pl.DataFrame:
    search, is_review = Search(window.index, count_terms(questions["question"])), reviews(window)

    def summarise(rows: slice) -> dict[str, np.ndarray]:
        cosines = search.cosine(rows)
        nearest, similarities = top(cosines, 10)
        ages, best = window.ages[nearest], similarities.max(axis=1, initial=0)
        used, position = np.unique(nearest, return_inverse=True)
        texts = window.texts[used].to_frame()
        named = texts.select(facilities_named(pl.col("text"), field)).to_series().to_list()
        conflicts = texts["text"].str.to_lowercase().str.count_matches(CONFLICT).to_numpy()
        both = papers_with_both_key_terms(search, rows)
        return {
            "lexical_best": best,
            "lexical_top5": row_means(similarities[:, :5]),
            "lexical_top10": row_means(similarities),
            "lexical_near_papers": np.log1p((cosines >= NEAR_COSINE).sum(axis=1)),
            "nearby_facilities": np.array([len({n for paper in row for n in named[paper]}) for row in position]),
            "nearby_conflict": row_means(conflicts[position]),
            "nearby_age": row_means(ages),
            "nearby_age_spread": np.sqrt(row_means((ages - row_means(ages)[:, None]) ** 2)),
            "nearby_recent_share": row_means(ages <= 2),
            "nearest_distance": 1 - best,
            "term_pair_papers": np.log1p(both),
            "term_pair_new": both == 0,
            "review_similarity": cosines[:, is_review].max(axis=1, initial=0),
        }

    return by_block(len(questions), len(window), summarise)


def papers_with_both_key_terms(search: Search, rows: slice) -> np.ndarray:
    vectors = search.query_vectors[rows]
    for start, stop in zip(vectors.indptr[:-1], vectors.indptr[1:], strict=True):
        weights = vectors.data[start:stop]
        heaviest = np.argsort(-weights, kind="stable")[:2]
        weights[:] = np.isin(np.arange(len(weights)), heaviest)
    return np.asarray(((vectors @ search.postings) == 2).sum(axis=1))


FEATURE = Feature[Asked](
    feature_columns.NEIGHBOURS | feature_columns.NOVELTY,
    lambda asked: asked.by_subfield(partial(neighbourhood_features, field=asked.past.field)),
)
