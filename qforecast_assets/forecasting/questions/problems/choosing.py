"""Which of a group's statements words its question."""

from collections import Counter

import numpy as np

from qforecast_assets.forecasting.questions.problems.grouping import Group
from qforecast_assets.forecasting.questions.problems.pool import Pool

# What a wording loses for each character, and for a subject that was guessed.
PER_CHARACTER, FOR_A_GUESS = 0.001, 0.1


def best_wording(pool: Pool, group: Group) -> int | None:
    """The most typical one that stands alone, or whose every word another paper of the group has too."""
    by_paper: dict[int, set[int]] = {}
    for row in group:
        by_paper.setdefault(pool.papers[row], set()).update(pool.words_near(row).tolist())
    papers_with = Counter(word for words in by_paper.values() for word in words)
    centre, merits = pool.centre(group), {}
    for row in group:
        counts = np.array([papers_with[word] for word in pool.words_of(row).tolist()])
        question = pool.questions[row]
        if question and len(counts) and (counts.min() > 1 or pool.stands_alone[row]):
            typical = float(pool.vectors[row] @ centre) + 0.3 * counts.mean() / len(by_paper)
            merits[row] = typical - PER_CHARACTER * len(question) - FOR_A_GUESS * pool.is_guessed[row]
    return max(merits, key=merits.__getitem__, default=None)
