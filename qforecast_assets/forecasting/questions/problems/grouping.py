"""Which statements raise the same problem."""

import heapq
import re
from collections import Counter

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.problems.gaps import SHORTAGE, Kind
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.literature.queries.index import WordIndex
from qforecast_assets.literature.queries.search import Searchable

Group = list[int]

# A statement is compared only with those that have this share of its words, weighed by their rarity.
SHARED_WORDS = 0.6
# It raises the same problem if their cosine and that share, so weighed, reach this together.
WORDS_COUNT, SAME_PROBLEM = 0.4, 1.02
SEEDS_AT_ONCE = 256
# A phrase names a trouble if this share of the papers that use it do so in a statement.
MOSTLY_A_TROUBLE = 0.25


def neighbours(pool: Pool, seeds: np.ndarray) -> dict[int, np.ndarray]:
    """For each seed, the statements that are near it in both words and meaning."""
    weighed = sparse.csr_array(pool.words[seeds] * pool.rarity)
    shares = sparse.diags_array(1 / np.maximum(weighed.sum(axis=1), 1e-6)) @ weighed
    holders, found = pool.words_around.T.tocsr(), {}
    for start in range(0, len(seeds), SEEDS_AT_ONCE):
        shared = sparse.csr_array(shares[start : start + SEEDS_AT_ONCE] @ holders)
        for seed, begin, end in zip(seeds[start:], shared.indptr, shared.indptr[1:], strict=False):
            enough = shared.data[begin:end] >= SHARED_WORDS
            others, share = shared.indices[begin:end][enough], shared.data[begin:end][enough]
            is_near = pool.vectors[others] @ pool.vectors[seed] + WORDS_COUNT * share >= SAME_PROBLEM
            found[int(seed)] = np.union1d(others[is_near], [seed])
    return found


def namers(pool: Pool, seeds: np.ndarray, past: Searchable) -> dict[int, np.ndarray]:
    """For each seed that names a trouble, the statements that use the name, whatever task they are about."""
    names = {
        int(seed): searched_words(re.sub(rf"^{SHORTAGE} | (?:problem|issue)s?$", "", pool.texts[seed]))
        for seed in seeds
        if pool.kinds[seed] in (Kind.TROUBLE, Kind.NAMED)
    }
    index = WordIndex.of(pool.rows.select(title="sentence", abstract=pl.lit("")))
    using = {}
    for name, count in Counter(names.values()).items():
        if count > 1 and len(found := index.holding(name)) >= MOSTLY_A_TROUBLE * len(past.holding(name)):
            using[name] = found
    return {seed: using[name] for seed, name in names.items() if name in using}


def largest_first(near: dict[int, np.ndarray], count: int) -> list[Group]:
    """The seed with most neighbours that are still free takes them, and so on."""
    is_free, groups = np.ones(count, bool), []
    waiting = sorted((-len(others), seed) for seed, others in near.items())
    while waiting:
        size, seed = heapq.heappop(waiting)
        if not is_free[seed]:
            continue
        members = near[seed][is_free[near[seed]]]
        if len(members) < -size:
            heapq.heappush(waiting, (-len(members), seed))
        else:
            is_free[members] = False
            groups.append(members.tolist())
    return groups


def group_statements(pool: Pool, past: Searchable) -> list[Group]:
    """Each group forms around a statement that can be put as a question."""
    seeds = np.flatnonzero(pool.rows["question"].is_not_null().to_numpy() & (np.diff(pool.words.indptr) > 0))
    near = neighbours(pool, seeds)
    for seed, others in namers(pool, seeds, past).items():
        near[seed] = np.union1d(near[seed], others)
    return largest_first(near, len(pool))
