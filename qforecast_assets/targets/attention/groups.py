"""Groups of related questions, which share papers and so must be resampled together."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.search import blocks, idf_of, presence, unit_rows, weigh
from qforecast_assets.common.text.terms import count_terms

# A cosine below this comes from a common word or two, and counts as none.
WEAKEST_LINK = 0.15
# Two groups merge while the mean cosine between their questions reaches this.
RELATED = 0.01
# Where every question resembles every other, groups stop at this share of them, so that enough are left to resample.
LARGEST_SHARE, ALWAYS_ALLOWED = 0.05, 5


def related_groups(rows: pl.DataFrame) -> pl.DataFrame:
    """From `question_id` and `query` at any cutoffs, a row for each distinct question."""
    questions = rows.group_by("question_id").agg(pl.col("query").str.join(" ")).sort("question_id")
    if questions.is_empty():
        return questions.select("question_id", group=pl.lit(0, pl.Int64))
    stems = count_terms(questions["query"]).stemmed
    vectors = unit_rows(weigh(presence(stems.matrix), idf_of(stems.frequency, len(stems))))
    groups = average_linkage(links_between(vectors))
    return questions.select("question_id", group=pl.Series(groups, dtype=pl.Int64))


def links_between(vectors: sparse.csr_array) -> sparse.csr_array:
    count, transposed, parts = vectors.shape[0], vectors.T.tocsr(), []
    for rows in blocks(count, count):
        cosines = vectors[rows] @ transposed
        cosines.data[cosines.data < WEAKEST_LINK] = 0
        cosines.eliminate_zeros()
        parts.append(cosines.copy())
    return sparse.vstack(parts, format="csr")


def average_linkage(links: sparse.csr_array) -> np.ndarray:
    """Each round merges every two groups that are each other's closest."""
    groups = np.arange(links.shape[0])
    while True:
        sizes = np.bincount(groups)
        own, closest = np.arange(len(sizes)), closest_groups(links, sizes)
        mutual = (closest[closest] == own) & (closest != own)
        if not mutual.any():
            return groups
        merged = np.unique(np.where(mutual, np.minimum(own, closest), own), return_inverse=True)[1]
        members = sparse.csr_array((np.ones(len(own)), (merged, own)))
        links, groups = members @ links @ members.T, merged[groups]


def closest_groups(links: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    """From the sums of the cosines between groups. A group that is related to none is its own closest."""
    cells = links.tocoo()
    # Rounded, so that a pair's mean is the same from both sides.
    means = (cells.data / (sizes[cells.row] * sizes[cells.col])).round(9)
    small = sizes[cells.row] + sizes[cells.col] <= max(LARGEST_SHARE * sizes.sum(), ALWAYS_ALLOWED)
    pairs = pl.DataFrame({"group": cells.row, "other": cells.col, "mean": means})
    related = pairs.filter(small & (means >= RELATED) & (cells.row != cells.col))
    best = related.group_by("group").agg(pl.col("other").filter(pl.col("mean") == pl.col("mean").max()).min())
    closest = np.arange(len(sizes))
    closest[best["group"].to_numpy()] = best["other"].to_numpy()
    return closest
