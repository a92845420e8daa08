"""From statements to problems: each with its statements, and the one that words it."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, GERUNDS
from qforecast_assets.forecasting.questions.problems.clarity import clarities
from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.likeness import raising
from qforecast_assets.forecasting.questions.problems.pool import Group, Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME
from qforecast_assets.literature.queries.search import Searchable

# The clarity that a wording needs. It needs more if only one group raises it, or if it has only a name, since "the
# Cauchy problem" looks just like "the sign problem".
CLEAR, IF_ALONE, IF_NAMED = 0.4, 0.55, 0.5
# A task that so many groups call hard is probably a whole field, and needs as much as a lone one.
WHOLE_TASK = 25
# A trouble that so many statements call by one name, of several words, is clear enough.
MANY_NAMERS = 10
# The chance that a statement must have of raising a problem. Beyond the likeliest few it must have more, since a
# subject with so many statements has several problems.
RAISES, FEW, AMONG_MANY = 0.62, 6, 0.72
# A statement is worth its chance less this to a problem, so that a close fit counts for far more than a loose one.
LOOSE_FIT = 0.45
# A wording that fits another problem so well is no problem of its own.
SAME = 0.85
# Words that follow an article in this share of their papers are a name.
AFTER_AN_ARTICLE = 0.25
# What a wording gains beside its cosine with the problem's centre.
FOR_CLARITY, FOR_FIT, FOR_BEING_USUAL, FOR_A_MERE_NAME = 0.8, 0.4, 0.1, 0.2


@dataclass(frozen=True)
class Problem:
    # The statement that words it.
    lead: int
    clarity: float
    # All the statements that raise it, with the chance that each does, and those that fit no other problem better.
    raisers: np.ndarray
    chances: np.ndarray
    statements: Group


def find_candidates(pool: Pool, past: Searchable) -> list[Problem]:
    """One for each clear wording. They overlap."""
    return [one for one in with_raisers(pool, clearest_wordings(pool, past)) if is_clear_enough(pool, one)]


def group_statements(pool: Pool, candidates: list[Problem]) -> list[Problem]:
    return [one for one in sharing_out(pool, candidates) if is_clear_enough(pool, one)]


def is_clear_enough(pool: Pool, problem: Problem) -> bool:
    if problem.clarity >= IF_ALONE:
        return True
    kind, groups = pool.kinds[problem.lead], pool.groups(problem.statements)
    is_a_whole_task = kind == Kind.HARD and groups >= WHOLE_TASK
    return problem.clarity >= (IF_NAMED if kind == Kind.NAMED else CLEAR) and groups > 1 and not is_a_whole_task


def best_worded(pool: Pool, problem: Problem, by_lead: dict[int, Problem]) -> Problem:
    """By the statement that is typical of the problem, that is clear, and that most of the others raise."""
    centre = pool.centre(problem.statements)
    said = Counter((pool.kinds[row], pool.word_sets[row]) for row in problem.statements)

    def merit(one: Problem) -> float:
        raised = one.chances[np.isin(one.raisers, problem.statements)].sum() / len(problem.statements)
        usual = math.log(said[pool.kinds[one.lead], pool.word_sets[one.lead]])
        gains = FOR_CLARITY * one.clarity + FOR_FIT * raised + FOR_BEING_USUAL * usual
        # "The nature of dark matter" says what is open, and "the dark matter problem" does not.
        gains *= 1 - (pool.kinds[one.lead] == Kind.NAMED) * FOR_A_MERE_NAME
        return float(pool.vectors[one.lead] @ centre + gains)

    wordings = [row for row in problem.statements if row in by_lead and not qualifiers(pool, row, problem.statements)]
    best = max((by_lead[row] for row in wordings or [problem.lead]), key=merit)
    needed = qualifiers(pool, best.lead, problem.statements)
    return replace(best, statements=[row for row in problem.statements if needed <= pool.around_sets[row]])


def clearest_wordings(pool: Pool, past: Searchable) -> dict[int, float]:
    """For each question that is clear enough, the statement that puts it best, and its clarity."""
    worded = [row for row, question in enumerate(pool.questions) if question and pool.word_sets[row]]
    worded = [row for row in worded if not takes_a_name_for_a_deed(pool, row, past)]
    if not worded:
        return {}
    rows = pool.rows["question"][worded].to_frame().with_columns(row=pl.Series(worded))
    has_a_name = np.array([pool.kinds[row] == Kind.TROUBLE and len(pool.subject_of(row)) > 1 for row in worded])
    is_vouched_for = has_a_name & (rows.select(pl.len().over("question")).to_series() >= MANY_NAMERS).to_numpy()
    rows = rows.with_columns(clarity=np.maximum(clarities(pool, worded, past), CLEAR * is_vouched_for))
    rows = rows.filter(pl.col("clarity") >= CLEAR)
    best = rows.sort("clarity", "row", descending=[True, False]).filter(pl.col("question").is_first_distinct())
    return dict(best["row", "clarity"].rows())


def takes_a_name_for_a_deed(pool: Pool, row: int, past: Searchable) -> bool:
    """The field writes "the normalizing constant", so that is no call to normalize one."""
    opening = searched_words(pool.texts[row])[:2]
    is_reworded = len(opening) == 2 and opening[0] in GERUNDS and opening[0] not in (pool.questions[row] or "")
    if not is_reworded or opening[1] in FUNCTION_WORDS:
        return False
    as_a_name = sum(len(past.holding([article, *opening])) for article in ("the", "a"))
    return as_a_name > max(AFTER_AN_ARTICLE * len(past.holding(opening)), 1)


def with_raisers(pool: Pool, seeds: dict[int, float]) -> list[Problem]:
    if not seeds:
        return []
    others = raising(pool, list(seeds), RAISES).remove(pl.col("seed") == pl.col("row"))
    is_among_few = pl.col("chance").rank("ordinal", descending=True).over("seed") <= FEW
    # An event horizon has nothing to do with the horizon problem.
    named = [row for row, kind in enumerate(pool.kinds) if kind == Kind.NAMED]
    is_safe = ~pl.col("seed").is_in(named) | pl.col("row").is_in(named)
    others = others.filter((is_among_few & is_safe) | (pl.col("chance") >= AMONG_MANY))
    own = pl.DataFrame({"seed": list(seeds), "row": list(seeds)}).with_columns(chance=1.0)
    found = pl.concat([own, others]).sort("row").group_by("seed", maintain_order=True).agg("row", "chance").sort("seed")
    problems = []
    for seed, rows, chances in found.iter_rows():
        needed = qualifiers(pool, seed, rows)
        kept = [needed <= pool.around_sets[row] for row in rows]
        raisers = np.array(rows)[kept]
        problems.append(Problem(seed, seeds[seed], raisers, np.array(chances)[kept], raisers.tolist()))
    return problems


def qualifiers(pool: Pool, seed: int, rows: Group) -> set[int]:
    """Its main words that half of the others lack. Those who find hate speech hard to detect need not mean in memes."""
    if len(rows) <= FEW:
        return set()
    main = pool.subject_of(seed) & pool.title_sets[seed]
    if pool.kinds[seed] not in BY_NAME and not pool.asks_what_is_so(seed):
        main |= pool.word_sets[seed] & pool.aspects
    return {word for word in main if 2 * len(pool.holders[word].intersection(rows)) <= len(rows)}


def sharing_out(pool: Pool, candidates: list[Problem]) -> list[Problem]:
    """One by one, the candidate that adds most becomes a problem, and takes the statements that it fits best.

    So "the origin of cosmic rays" takes all that it can, and then gives up those on the highest energies.
    """
    fits, owners = np.full(len(pool), LOOSE_FIT), np.full(len(pool), -1)

    def claim(place: int) -> float:
        one = candidates[place]
        return float(-np.maximum(one.chances - fits[one.raisers], 0).sum() * one.clarity**2)

    waiting = sorted((claim(place), place) for place in range(len(candidates)))
    while waiting:
        claimed, place = heapq.heappop(waiting)
        one = candidates[place]
        if fits[one.lead] >= SAME:
            continue
        if claim(place) != claimed:
            heapq.heappush(waiting, (claim(place), place))
            continue
        is_better = one.chances > fits[one.raisers]
        fits[one.raisers[is_better]], owners[one.raisers[is_better]] = one.chances[is_better], place
    return [
        replace(one, statements=one.raisers[owners[one.raisers] == place].tolist())
        for place, one in enumerate(candidates)
        if owners[one.lead] == place
    ]
