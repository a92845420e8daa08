"""From statements to problems: each with its statements, and the one that words it."""

import heapq
import re
from collections import Counter, defaultdict

import numpy as np

from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, stem
from qforecast_assets.forecasting.questions.problems.breadth import is_specific
from qforecast_assets.forecasting.questions.problems.likeness import confirmed, raising
from qforecast_assets.forecasting.questions.problems.pool import Group, Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME, name_in, statements_by_name
from qforecast_assets.literature.queries.search import Searchable

# For each statement that could word a problem, the statements that raise it.
Raisers = dict[int, np.ndarray]
# Two groups are one problem if the cosine of their centres, plus so much of their shared words, reaches this.
WORDS_COUNT, SAME_PROBLEM = 0.35, 0.95
# With the same subject and aspect, this cosine is enough. No pair below it is one problem.
WITH_SAME_SUBJECT = 0.55
# A group of so many statements takes in a stray only at this likeness.
LARGE, SURELY_THE_SAME = 6, 1.08
# The share of a wording's words that two other papers must have, if none has them all.
VOUCHED = 0.65
# What a wording loses for each character, for a subject that was guessed, and for saying little.
PER_CHARACTER, FOR_A_GUESS, FOR_VAGUENESS = 0.001, 0.2, 0.25
SAYS_LITTLE = re.compile(r"How can we improve|What governs|How can models take|.* at less cost")


def group_statements(pool: Pool, past: Searchable) -> dict[int, Group]:
    seeds = [
        row
        for row, question in enumerate(pool.questions)
        if question and pool.kinds[row] not in BY_NAME and pool.word_sets[row] and is_specific(pool, row, past)
    ]
    raisers = raising(pool, seeds) | statements_by_name(pool, past)
    raisers = {seed: rows for seed, rows in raisers.items() if is_vouched_for(pool, seed, rows)}
    first = {best_wording(pool, group, raisers): group for group in largest_first(raisers, len(pool))}
    final = {best_wording(pool, group, raisers): group for group in merged(pool, first)}
    return {
        lead: group if pool.kinds[lead] in BY_NAME else confirmed(pool, lead, group) for lead, group in final.items()
    }


def is_vouched_for(pool: Pool, seed: int, rows: np.ndarray) -> bool:
    """Rules misread some sentences. A wording that does not stand alone needs other papers to have its words."""
    words = pool.word_sets[seed]
    shares = {
        pool.papers[row]: pool.weight(words & pool.around_sets[row]) / pool.weight(words) for row in rows.tolist()
    }
    others = [share for paper, share in shares.items() if paper != pool.papers[seed]]
    return pool.stands_alone[seed] or sum(share >= VOUCHED for share in others) > 1 or max(others, default=0) > 0.999


def largest_first(raisers: Raisers, count: int) -> list[Group]:
    """The seed with most statements that are still free takes them, and so on."""
    is_free, groups = np.ones(count, bool), []
    waiting = sorted((-len(rows), seed) for seed, rows in raisers.items())
    while waiting:
        size, seed = heapq.heappop(waiting)
        if not is_free[seed]:
            continue
        members = raisers[seed][is_free[raisers[seed]]]
        if len(members) < -size:
            heapq.heappush(waiting, (-len(members), seed))
        else:
            is_free[members] = False
            groups.append(members.tolist())
    return groups


def best_wording(pool: Pool, group: Group, raisers: Raisers) -> int:
    """The one that most of the group raise, that is most typical of it, and that is short."""
    centre, members = pool.centre(group), set(group)
    asked = {row: {stem(word) for word in pool.texts[row].lower().split()} & ASPECTS.keys() for row in group}
    alike = Counter(pool.texts[row] for row in group)
    said = Counter(word for words in asked.values() for word in words)

    def merit(row: int) -> float:
        question = pool.questions[row] or ""
        raised = len(members.intersection(raisers[row].tolist())) / len(group)
        is_vague = SAYS_LITTLE.match(question) or (
            pool.kinds[row] in BY_NAME and len(name_in(pool.texts[row])[0].split()) < 2
        )
        faults = FOR_A_GUESS * pool.is_guessed[row] + FOR_VAGUENESS * bool(is_vague)
        # Of "nature" and "progenitors", the word that more of them use.
        usual = min((said[word] for word in asked[row]), default=len(group) / 4) / len(group)
        if pool.kinds[row] in BY_NAME:
            usual = alike[pool.texts[row]] / len(group)
        return float(pool.vectors[row] @ centre + 0.4 * raised + 0.2 * usual - PER_CHARACTER * len(question) - faults)

    return max((row for row in group if row in raisers), key=merit)


def merged(pool: Pool, groups: dict[int, Group]) -> list[Group]:
    """Each group joins the likest larger one with which it shares a word, if that is like enough."""
    kept, leads = list[Group](), list[int]()
    centres = np.empty((len(groups), pool.vectors.shape[1]), np.float32)
    with_word = defaultdict[int, list[int]](list)
    for lead in sorted(groups, key=lambda lead: (-len(groups[lead]), lead)):
        centre = pool.centre(groups[lead])
        others = np.array(sorted({other for word in pool.word_sets[lead] for other in with_word[word]}), int)
        cosines = centres[others] @ centre
        likeness = {
            others[place]: likeness_of(pool, lead, leads[others[place]], cosines[place])
            for place in np.flatnonzero(cosines >= WITH_SAME_SUBJECT)
        }
        if likeness and max(likeness.values()) >= SAME_PROBLEM:
            likest = max(likeness, key=likeness.__getitem__)
            # A stray that is only near a large problem would repeat it if kept apart, and blur it if taken in.
            if len(groups[lead]) > 2 or len(kept[likest]) < LARGE or likeness[likest] >= SURELY_THE_SAME:
                kept[likest] += groups[lead]
            continue
        for word in pool.word_sets[lead]:
            with_word[word].append(len(kept))
        centres[len(kept)] = centre
        leads.append(lead)
        kept.append(list(groups[lead]))
    return [sorted(group) for group in kept]


def likeness_of(pool: Pool, lead: int, other: int, cosine: float) -> float:
    words, others = pool.word_sets[lead], pool.word_sets[other]
    if words - pool.generic == others - pool.generic and not (words ^ others) & pool.aspects:
        return SAME_PROBLEM + cosine
    if (words ^ others) & pool.contrasts or not {pool.rarest(lead), pool.rarest(other)} & words & others:
        return 0
    return cosine + WORDS_COUNT * pool.weight(words & others) / pool.weight(words | others)
