"""Problems that say again, in other words or more narrowly, what a larger one says."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from qforecast_assets.forecasting.questions.problems.grouping import Problem
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME

# The likeness of two problems is the mean of two cosines: that of their wordings, and that of their centres.
# What it must reach if one holds the other's name, if the larger one's query finds the other's papers, otherwise, and
# between two named troubles.
IF_NAMED, IF_FOUND, ALIKE, ALIKE_IN_NAME = 0.45, 0.64, 0.75, 0.8
# A problem of fewer statements is a stray, and little is lost with it.
IF_A_STRAY, FEWEST_STATEMENTS = 0.72, 3
MOST_PAPERS = 0.6
# A broad problem gives way to a narrower one that has this share of its statements, and this many.
NEARLY_AS_LARGE, LARGE = 0.33, 5
# The share of a problem's statements that must have another's rarest word, for the two to have one subject.
USES_ITS_WORD = 0.25


def without_repeats(pool: Pool, problems: Sequence[Problem], matches: sparse.csr_array) -> list[int]:
    """The places of those that stay. They come largest first, and `matches` has the papers that each query finds."""
    centres = np.array([pool.centre(problem.statements) for problem in problems])
    wordings = pool.vectors[[problem.lead for problem in problems]]
    found = np.split(matches.indices, matches.indptr[1:-1])
    is_kept, counted = np.zeros(len(problems), bool), set[bytes]()
    for place, problem in enumerate(problems):
        # Two problems for which the same papers are counted are one, whatever their words.
        if (papers := found[place]).size > FEWEST_STATEMENTS and papers.tobytes() in counted:
            continue
        likeness = (centres[:place] @ centres[place] + wordings[:place] @ wordings[place]) / 2
        repeated = [
            earlier
            for earlier in np.flatnonzero(is_kept[:place] & (likeness >= IF_NAMED)).tolist()
            if repeats(pool, problem, problems[earlier], likeness[earlier], found[earlier])
        ]
        if all(gives_way(pool, problems[earlier], problem) for earlier in repeated):
            is_kept[repeated], is_kept[place] = False, True
            counted.add(papers.tobytes())
    return list(np.flatnonzero(is_kept).tolist())


def repeats(pool: Pool, problem: Problem, earlier: Problem, likeness: float, found: np.ndarray) -> bool:
    asked, asked_earlier = (pool.word_sets[one.lead] & pool.aspects for one in (problem, earlier))
    if asked and asked_earlier and not asked & asked_earlier:
        return False
    name = pool.word_sets[earlier.lead] - pool.generic
    if pool.kinds[earlier.lead] in BY_NAME and len(name) > 1 and name <= pool.word_sets[problem.lead]:
        return True
    if likeness < IF_FOUND:
        return False
    if np.isin(pool.papers[problem.statements], found).mean() > MOST_PAPERS:
        return True
    if pool.kinds[problem.lead] in BY_NAME and pool.kinds[earlier.lead] in BY_NAME:
        return likeness >= ALIKE_IN_NAME
    # Two kinds of supernova are much alike, but the papers on one seldom name the other.
    is_linked = uses_word_of(pool, problem, earlier) or uses_word_of(pool, earlier, problem)
    return is_linked and likeness >= (IF_A_STRAY if len(problem.statements) < FEWEST_STATEMENTS else ALIKE)


def uses_word_of(pool: Pool, problem: Problem, other: Problem) -> bool:
    using = pool.holders[pool.rarest(other.lead)].intersection(problem.statements)
    return len(using) >= USES_ITS_WORD * len(problem.statements)


def gives_way(pool: Pool, broad: Problem, narrow: Problem) -> bool:
    is_large = len(narrow.statements) >= max(NEARLY_AS_LARGE * len(broad.statements), LARGE)
    return (
        is_large
        and pool.kinds[broad.lead] not in BY_NAME
        and pool.subject_of(broad.lead) < pool.subject_of(narrow.lead)
    )
