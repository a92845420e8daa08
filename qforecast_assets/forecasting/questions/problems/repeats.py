"""Problems that say again, in other words or more narrowly, what a larger one says."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm

from qforecast_assets.forecasting.questions.problems.grouping import Problem
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME

# What the likeness of two problems must reach if one holds the other's name, if the larger one's query finds most of
# the other's papers, if either asks what is so, and otherwise.
IF_NAMED, IF_FOUND, IF_UNKNOWNS, ALIKE = 0.2, 0.38, 0.53, 0.46
# So many statements make a problem of their own, however like another it is.
ITS_OWN = 30
MOST_PAPERS, FEW_PAPERS = 0.6, 3
# A broad problem gives way to a narrower one that has this share of its statements, and this many.
NEARLY_AS_LARGE, LARGE = 0.33, 5
# Two problems have one subject if this share of the statements of one use this much of the other's words.
USES_ITS_WORD, MOST_OF_A_SUBJECT = 0.25, 0.65
TINY = 1e-6


def without_repeats(pool: Pool, problems: Sequence[Problem], matches: sparse.csr_array) -> list[int]:
    """The places of those that stay. They come largest first, and `matches` has the papers that each query finds."""
    if not problems:
        return []
    likenesses = likenesses_of(pool, problems)
    found = np.split(matches.indices, matches.indptr[1:-1])
    is_kept, counted = np.zeros(len(problems), bool), set[bytes]()
    for place, problem in enumerate(problems):
        # Two problems for which the same papers are counted are one, whatever their words.
        if (papers := found[place]).size > FEW_PAPERS and papers.tobytes() in counted:
            continue
        likeness = likenesses[place, :place]
        repeated = [
            earlier
            for earlier in np.flatnonzero(is_kept[:place] & (likeness >= IF_NAMED)).tolist()
            if repeats(pool, problem, problems[earlier], likeness[earlier], found[earlier])
        ]
        if all(gives_way(pool, problems[earlier], problem) for earlier in repeated):
            is_kept[repeated], is_kept[place] = False, True
            counted.add(papers.tobytes())
    return list(np.flatnonzero(is_kept).tolist())


def likenesses_of(pool: Pool, problems: Sequence[Problem]) -> np.ndarray:
    """For each pair, the mean of three cosines: of their wordings, their statements, and the words around those."""
    members = [*(problem.statements for problem in problems), range(len(pool))]
    weights = np.concatenate([np.full(len(rows), 1 / len(rows)) for rows in members])
    mean_of = sparse.csr_array((weights, np.concatenate(members), np.cumsum([0, *map(len, members)])))
    words = sparse.csr_array(pool.words_around * pool.rarity)
    words = mean_of @ sparse.diags_array(1 / np.maximum(norm(words, axis=1), TINY)) @ words
    centres = mean_of @ pool.vectors
    wordings = np.vstack([pool.vectors[[problem.lead for problem in problems]], centres[-1]])
    products = wordings @ wordings.T, centres @ centres.T, (words @ words.T).toarray()
    return np.asarray(sum(map(cosines_from_average, products))) / len(products)


def cosines_from_average(products: np.ndarray) -> np.ndarray:
    """In a narrow field all problems are much alike, so they are seen from its average, which is the last row."""
    centred = products[:-1, :-1] - products[:-1, -1:] - products[-1:, :-1] + products[-1, -1]
    lengths = np.sqrt(np.maximum(centred.diagonal(), TINY))
    return np.asarray(centred / np.outer(lengths, lengths))


def repeats(pool: Pool, problem: Problem, earlier: Problem, likeness: float, found: np.ndarray) -> bool:
    asked, asked_earlier = (pool.word_sets[one.lead] & pool.aspects for one in (problem, earlier))
    if asked and asked_earlier and not asked & asked_earlier:
        return False
    name = pool.word_sets[earlier.lead] - pool.generic
    if pool.kinds[earlier.lead] in BY_NAME and len(name) > 1 and name <= pool.word_sets[problem.lead]:
        return True
    # A subject has many unknowns, so those must be more alike than two tasks or troubles.
    are_unknowns = not all((pool.questions[one.lead] or "").startswith("How can") for one in (problem, earlier))
    if likeness < (IF_UNKNOWNS if are_unknowns else IF_FOUND):
        return False
    if np.isin(pool.papers[problem.statements], found).mean() > MOST_PAPERS:
        return True
    if not are_unknowns:
        return likeness >= ALIKE and len(problem.statements) < ITS_OWN
    # Two kinds of supernova are much alike, but the papers on one seldom name the other.
    return names_subject_of(pool, problem, earlier) or names_subject_of(pool, earlier, problem)


def names_subject_of(pool: Pool, problem: Problem, other: Problem) -> bool:
    subject, often = pool.subject_of(other.lead), USES_ITS_WORD * len(problem.statements)
    used = {word for word in subject if len(pool.holders[word].intersection(problem.statements)) >= often}
    return pool.share(subject, used) >= MOST_OF_A_SUBJECT


def gives_way(pool: Pool, broad: Problem, narrow: Problem) -> bool:
    is_large = len(narrow.statements) >= max(NEARLY_AS_LARGE * len(broad.statements), LARGE)
    return (
        is_large
        and pool.kinds[broad.lead] not in BY_NAME
        and pool.subject_of(broad.lead) < pool.subject_of(narrow.lead)
    )
