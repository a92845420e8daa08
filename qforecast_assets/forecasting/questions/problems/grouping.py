"""From statements to problems: each with its statements, and the one that words it."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, stem
from qforecast_assets.forecasting.questions.problems.clarity import clarities
from qforecast_assets.forecasting.questions.problems.likeness import raising
from qforecast_assets.forecasting.questions.problems.pool import Group, Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME, name_in, statements_by_name
from qforecast_assets.literature.queries.search import Searchable

# Two groups are one problem if the cosine of their centres, plus so much of their shared words, reaches this.
WORDS_COUNT, SAME_PROBLEM = 0.35, 1.05
# With the same subject and aspect, this cosine is enough. No pair below it is one problem.
WITH_SAME_SUBJECT = 0.55
# Two troubles whose names end alike are one at this cosine.
SAME_TROUBLE = 0.75
# The share of a wording's words that two other papers must have, if none has them all.
VOUCHED = 0.65
# The clarity that a wording needs, that with which it needs no other paper, and that of a trouble's name.
CLEAR, VERY_CLEAR, OF_A_NAME = 0.0, 1.6, 1.0
# What a wording loses for each character, for a subject that was guessed, and for saying little.
PER_CHARACTER, FOR_A_GUESS, FOR_VAGUENESS = 0.001, 0.2, 0.25
SAYS_LITTLE = re.compile(r"How can we (?:improve|meet the challenge)|What governs|.* at less cost")
# These frames are ours: the authors gave only a name. So many groups make a problem of it, whatever their titles.
ONLY_A_NAME = re.compile("How can we (?:improve|overcome|cope with|meet the challenge of) ")
MANY_GROUPS = 6
# A name is an everyday phrase if more than this many papers use it for each that calls it a problem.
EVERYDAY = 3


@dataclass(frozen=True)
class Seed:
    """A statement that could word a problem."""

    raisers: np.ndarray
    clarity: float
    stands_alone: bool


@dataclass(frozen=True)
class Problem:
    lead: int
    statements: Group
    clarity: float


def group_statements(pool: Pool, past: Searchable) -> list[Problem]:
    seeds = seeds_in(pool, past)
    return [
        Problem(lead, group, seeds[lead].clarity)
        for lead, group in merged(pool, largest_first(pool, seeds)).items()
        if (seeds[lead].stands_alone or pool.groups(group) > 1) and not is_said_in_passing(pool, lead, group, past)
    ]


def is_said_in_passing(pool: Pool, lead: int, group: Group, past: Searchable) -> bool:
    """A few papers that complain of "short lifetimes" share only two words, unless that is their subject."""
    if not ONLY_A_NAME.match(pool.questions[lead] or "") or pool.groups(group) >= MANY_GROUPS:
        return False
    titled = {pool.papers[row] for row in group if pool.share(pool.subject_of(lead), pool.title_sets[row]) >= VOUCHED}
    return len(titled) < 2 and len(past.holding(searched_words(pool.texts[lead]))) > EVERYDAY * len(group)


def seeds_in(pool: Pool, past: Searchable) -> dict[int, Seed]:
    clear = {row: clarity for row, clarity in clarities(pool, past).items() if clarity >= CLEAR}
    seeds = {row: Seed(rows, OF_A_NAME, False) for row, rows in statements_by_name(pool, past).items()}
    for row, rows in raising(pool, list(clear)).items():
        is_very_clear = clear[row] >= VERY_CLEAR and not pool.is_guessed[row]
        seeds[row] = Seed(rows, clear[row], pool.stands_alone[row] or is_very_clear)
    return {row: seed for row, seed in seeds.items() if seed.stands_alone or is_vouched_for(pool, row, seed.raisers)}


def is_vouched_for(pool: Pool, seed: int, rows: np.ndarray) -> bool:
    """Rules misread some sentences. A wording that does not stand alone needs other papers to have its words."""
    # Two guesses at a subject agree wherever their titles do.
    if pool.is_guessed[rows].all():
        return False
    shares = {pool.papers[row]: pool.share(pool.word_sets[seed], pool.around_sets[row]) for row in rows.tolist()}
    others = [share for paper, share in shares.items() if paper != pool.papers[seed]]
    return sum(share >= VOUCHED for share in others) > 1 or max(others, default=0) > 0.999


def largest_first(pool: Pool, seeds: dict[int, Seed]) -> dict[int, Group]:
    """The seed with most statements that are still free goes first, and a clear seed's count for more.

    The best wording among those statements then takes the ones that raise it.
    """
    is_free, groups = np.ones(len(pool), bool), {}

    def free(row: int) -> Group:
        return list(seeds[row].raisers[is_free[seeds[row].raisers]].tolist())

    def claim(row: int) -> float:
        return float(-len(free(row)) * expit(seeds[row].clarity))

    waiting = sorted((claim(row), row) for row in seeds)
    while waiting:
        claimed, row = heapq.heappop(waiting)
        if not is_free[row]:
            continue
        if claim(row) == claimed:
            lead = best_wording(pool, free(row), seeds)
            groups[lead] = free(lead)
            is_free[groups[lead]] = False
        heapq.heappush(waiting, (claim(row), row))
    return groups


def best_wording(pool: Pool, group: Group, seeds: dict[int, Seed]) -> int:
    """The one that most of the group raise, that is most typical of it, and that is clear and short."""
    centre, members = pool.centre(group), set(group)
    asked = {row: {stem(word) for word in pool.texts[row].lower().split()} & ASPECTS.keys() for row in group}
    alike = Counter(pool.texts[row] for row in group)
    said = Counter(word for words in asked.values() for word in words)

    def merit(row: int) -> float:
        question = pool.questions[row] or ""
        raised = len(members.intersection(seeds[row].raisers.tolist())) / len(group)
        is_vague = SAYS_LITTLE.match(question) or (
            pool.kinds[row] in BY_NAME and len(name_in(pool.texts[row])[0].split()) < 2
        )
        faults = FOR_A_GUESS * pool.is_guessed[row] + FOR_VAGUENESS * bool(is_vague) + PER_CHARACTER * len(question)
        # Of "nature" and "progenitors", the word that more of them use.
        usual = min((said[word] for word in asked[row]), default=len(group) / 4) / len(group)
        if pool.kinds[row] in BY_NAME:
            usual = alike[pool.texts[row]] / len(group)
        return float(pool.vectors[row] @ centre + 0.8 * raised + 0.2 * usual + 0.05 * seeds[row].clarity - faults)

    return max((row for row in group if row in seeds), key=merit)


def merged(pool: Pool, groups: dict[int, Group]) -> dict[int, Group]:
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
            kept[max(likeness, key=likeness.__getitem__)] += groups[lead]
            continue
        for word in pool.word_sets[lead]:
            with_word[word].append(len(kept))
        centres[len(kept)] = centre
        leads.append(lead)
        kept.append(list(groups[lead]))
    return {lead: sorted(group) for lead, group in zip(leads, kept, strict=True)}


def likeness_of(pool: Pool, lead: int, other: int, cosine: float) -> float:
    words, others = pool.word_sets[lead], pool.word_sets[other]
    if words - pool.generic == others - pool.generic and not (words ^ others) & pool.aspects:
        return SAME_PROBLEM + cosine
    if {pool.kinds[lead], pool.kinds[other]} <= BY_NAME and cosine >= SAME_TROUBLE:
        return SAME_PROBLEM + cosine
    if (words ^ others) & (pool.contrasts | pool.aspects) or not {
        pool.rarest(lead),
        pool.rarest(other),
    } <= words & others:
        return 0
    return cosine + WORDS_COUNT * pool.share(words | others, words & others)
