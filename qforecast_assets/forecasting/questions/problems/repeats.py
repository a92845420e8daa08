"""Problems that say again, in other words or more narrowly, what a larger one says."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from qforecast_assets.forecasting.questions.problems.grouping import Problem
from qforecast_assets.forecasting.questions.problems.likeness import chances_of_raising, dots
from qforecast_assets.forecasting.questions.problems.pool import Pool, scaled
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME
from qforecast_assets.forecasting.questions.problems.weights import REPEATING, log_odds, weights_of
from qforecast_assets.literature.embeddings.embedder import unit

# With this chance of being a repeat a problem is dropped, and with that its statements go to the one that it repeats.
DROPPED, JOINED = 0.27, 0.45
# One with so few statements needs less to be dropped, if either's wording may well raise the other.
LONE, IF_A_CASE, RAISES_THE_OTHER = 2, 0.1, 0.52
# One with so many statements is too much to lose on a suspicion.
ITS_OWN = 8
# Two such problems stay apart if under this share of the statements of each name the other.
SELDOM = 0.5
# A problem is compared with so many larger ones, if its cosine with them reaches this.
NEAREST, NOT_UNLIKE = 8, 0.3
PROBLEMS_AT_ONCE = 500


def without_repeats(pool: Pool, problems: Sequence[Problem]) -> list[Problem]:
    """They come largest first."""
    likely = likely_repeats(pool, problems)
    kept: dict[int, Problem] = {}
    for place, problem in enumerate(problems):
        chance, earlier = max((pair for pair in likely[place] if pair[1] in kept), default=(0.0, place))
        if chance >= JOINED:
            kept[earlier] = replace(kept[earlier], statements=sorted(kept[earlier].statements + problem.statements))
        elif not chance or len(problem.statements) >= ITS_OWN:
            kept[place] = problem
    return list(kept.values())


def likely_repeats(pool: Pool, problems: Sequence[Problem]) -> dict[int, list[tuple[float, int]]]:
    """For each place, the earlier ones that it may repeat, each after the chance that it does."""
    likely, first_with = defaultdict[int, list[tuple[float, int]]](list), dict[frozenset[str], int]()
    for place, problem in enumerate(problems):
        # The same key words make one problem. The stemmer leaves "sparsity" apart from "sparseness".
        roots = frozenset(pool.vocabulary[word].removesuffix("iti") for word in pool.word_sets[problem.lead])
        if first_with.setdefault(roots, place) != place:
            likely[place].append((1.0, first_with[roots]))
    laters, earliers = pairs_to_compare(pool, problems)
    if not len(laters):
        return likely
    measures = repeating_measures(pool, problems, laters, earliers)
    chances = expit(log_odds(weights_of(REPEATING, pool), measures))
    is_lone = np.array([len(problems[later].statements) <= LONE for later in laters])
    is_a_case = is_lone & (measures["more raising"].to_numpy() >= RAISES_THE_OTHER) & (chances >= IF_A_CASE)
    for pair in np.flatnonzero((chances >= DROPPED) | is_a_case):
        if not are_of_two_things(pool, problems[laters[pair]], problems[earliers[pair]]):
            likely[laters[pair]].append((chances[pair], earliers[pair]))
    return likely


def are_of_two_things(pool: Pool, one: Problem, other: Problem) -> bool:
    """Two kinds of supernova, or of bias, are much alike, but the papers on one seldom name the other."""
    ways = (pool.holders[pool.rarest(one.lead)], other), (pool.holders[pool.rarest(other.lead)], one)
    if min(len(one.statements), len(other.statements)) >= ITS_OWN:
        return all(len(naming.intersection(rest.statements)) < SELDOM * len(rest.statements) for naming, rest in ways)
    return all(pool.asks_what_is_so(rest.lead) and naming.isdisjoint(rest.raisers.tolist()) for naming, rest in ways)


def members_of(pool: Pool, problems: Sequence[Problem]) -> sparse.csr_array:
    """A row for each problem, with 1 for each statement that raises it."""
    starts = np.cumsum([0, *(len(problem.raisers) for problem in problems)])
    rows = [row for problem in problems for row in problem.raisers]
    return sparse.csr_array((np.ones(len(rows), np.float32), rows, starts), (len(problems), len(pool)))


def pairs_to_compare(pool: Pool, problems: Sequence[Problem]) -> tuple[np.ndarray, np.ndarray]:
    """The places of the later problem of each pair, and of the earlier."""
    vectors = pool.vectors_from_average
    centres = unit(unit(members_of(pool, problems) @ vectors) + vectors[[problem.lead for problem in problems]])
    pairs = [np.empty((2, 0), int)]
    for start in range(0, len(problems), PROBLEMS_AT_ONCE):
        end = start + PROBLEMS_AT_ONCE
        cosines = np.tril(centres[start:end] @ centres[:end].T, start - 1)
        nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :NEAREST]
        places, ranks = np.nonzero(np.take_along_axis(cosines, nearest, axis=1) >= NOT_UNLIKE)
        pairs.append(np.array([start + places, nearest[places, ranks]]))
    laters, earliers = np.hstack(pairs)
    return laters, earliers


def repeating_measures(pool: Pool, problems: Sequence[Problem], ones: np.ndarray, others: np.ndarray) -> pl.DataFrame:
    members, leads = members_of(pool, problems), np.array([problem.lead for problem in problems])
    words, sizes = scaled(members @ pool.unit_words, 2), members.sum(axis=1)
    pairs = list(zip(leads[ones].tolist(), leads[others].tolist(), strict=True))

    def both_ways(name: str, there: np.ndarray, back: np.ndarray) -> dict[str, np.ndarray]:
        return {f"less {name}": np.minimum(there, back), f"more {name}": np.maximum(there, back)}

    def share_held(shares: sparse.csr_array, asking: np.ndarray, holding: np.ndarray) -> np.ndarray:
        return np.asarray(shares[leads[asking]].multiply(pool.words[leads[holding]]).sum(axis=1))

    def differ_in(kind: frozenset[int]) -> list[bool]:
        return [bool((pool.word_sets[one] ^ pool.word_sets[other]) & kind) for one, other in pairs]

    ways = (ones, others), (others, ones)
    measures = {
        "cosine of wordings": dots(pool.vectors, leads[ones], leads[others]),
        "cosine of wordings from average": dots(pool.vectors_from_average, leads[ones], leads[others]),
        "cosine of statements": dots(unit(members @ pool.vectors_from_average), ones, others),
        "cosine of words around": words[ones].multiply(words[others]).sum(axis=1),
        "shared statements": members[ones].multiply(members[others]).sum(axis=1)
        / np.minimum(sizes[ones], sizes[others]),
        **both_ways("statements", np.log(sizes[ones]), np.log(sizes[others])),
        **both_ways("raising", *(chances_of_raising(pool, leads[one], leads[other]) for one, other in ways)),
        **both_ways("words held", *(share_held(pool.word_shares, *way) for way in ways)),
        **both_ways("subject held", *(share_held(pool.subject_shares, *way) for way in ways)),
        "differ in aspect": differ_in(pool.aspects),
        "differ in contrast": differ_in(pool.contrasts),
        "troubles": [sum(pool.kinds[lead] in BY_NAME for lead in pair) for pair in pairs],
        "same kind": [pool.kinds[one] == pool.kinds[other] for one, other in pairs],
    }
    return pl.DataFrame(measures)
