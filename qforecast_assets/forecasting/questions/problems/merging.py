"""Groups that are one problem."""

from collections import defaultdict

import numpy as np

from qforecast_assets.forecasting.questions.open_questions.words import CONTRASTS
from qforecast_assets.forecasting.questions.problems.choosing import best_wording
from qforecast_assets.forecasting.questions.problems.grouping import Group
from qforecast_assets.forecasting.questions.problems.pool import Pool

# The cosine between two groups' centres, plus so much of the share of words that their questions have in common.
WORDS_COUNT, SAME_PROBLEM = 0.3, 0.97


def merged(pool: Pool, groups: list[Group]) -> list[Group]:
    """Each group that can be worded joins the likest larger one, if that is like enough. The rest are dropped."""
    kept: list[Group] = []
    centres, wordings = np.empty((len(groups), pool.vectors.shape[1]), np.float32), list[set[int]]()
    contrasts = {number for number, word in enumerate(pool.vocabulary) if word in CONTRASTS}
    with_word = defaultdict[int, list[int]](list)
    for group in sorted(groups, key=lambda group: (-len(group), group[0])):
        lead = best_wording(pool, group)
        speaker = next(row for row in group if pool.questions[row]) if lead is None else lead
        words, centre = set(pool.words_of(speaker).tolist()), pool.centre(group)
        others = np.array(sorted({other for word in words for other in with_word[word]}), int)
        cosines = centres[others] @ centre
        likeness = {
            other: cosine + WORDS_COUNT * overlap(pool, words, wordings[other])
            for other, cosine in zip(
                *(part[cosines >= SAME_PROBLEM - WORDS_COUNT] for part in (others, cosines)), strict=True
            )
            if not (words ^ wordings[other]) & contrasts
        }
        if likeness and max(likeness.values()) >= SAME_PROBLEM:
            kept[max(likeness, key=likeness.__getitem__)] += group
        elif lead is not None:
            for word in words:
                with_word[word].append(len(kept))
            centres[len(kept)] = centre
            wordings.append(words)
            kept.append(list(group))
    return [sorted(group) for group in kept]


def overlap(pool: Pool, words: set[int], others: set[int]) -> float:
    return float(pool.rarity[sorted(words & others)].sum() / max(pool.rarity[sorted(words | others)].sum(), 1e-6))
