"""Groups of related questions, which share papers and so must be resampled together."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from qforecast_assets.common.text.search import blocks, divide_rows, held, idf_of, unit_rows, weigh
from qforecast_assets.common.text.terms import count_terms

# The least mean cosine between the questions of two groups that merge. A mean falls as groups grow, so none chain.
RELATED = 0.08


def related_groups(rows: pl.DataFrame) -> pl.DataFrame:
    """From `question_id` and `terms` at any cutoffs, a row for each distinct question."""
    questions = rows.group_by("question_id").agg(pl.col("terms").str.join(" ")).sort("question_id")
    counts = count_terms(questions["terms"], stop_words=[])
    vectors = unit_rows(weigh(held(counts.matrix), idf_of(counts.frequency, len(counts))))
    groups = np.arange(len(questions))
    while len(groups):
        count, merged = merge_with_closest(mean_vectors(vectors, groups))
        if count == len(merged):
            break
        groups = merged[groups]
    return questions.select("question_id", group=pl.Series(groups, dtype=pl.Int64))


def mean_vectors(vectors: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    return divide_rows(members, np.bincount(groups)) @ vectors


def merge_with_closest(means: sparse.csr_array) -> tuple[int, np.ndarray]:
    """How many groups are left once each has joined its closest, and which of them each has become."""
    count, transposed = means.shape[0], means.T.tocsr()
    own, closest = np.arange(count), np.arange(count)
    for rows in blocks(count, count):
        cosines = (means[rows] @ transposed).toarray()
        np.fill_diagonal(cosines[:, rows], 0)
        closest[rows] = np.where(cosines.max(axis=1) >= RELATED, cosines.argmax(axis=1), own[rows])
    return connected_components(sparse.csr_array((np.ones(count), (own, closest)), (count, count)), directed=False)
