"""How likely a statement's question is to be a real, specific problem in plain words."""

import math
import re
from collections import Counter
from itertools import dropwhile, pairwise

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.self_contained import loose_definites
from qforecast_assets.forecasting.questions.open_questions.words import GERUNDS, VERBS
from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, names_an_aspect
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME
from qforecast_assets.literature.queries.search import Searchable

# A subject of one word is a whole field if this share of the papers hold it, and a task if this share of titles do.
COMMON_WORD, COMMON_TASK = 0.01, 0.0007
# No subject of fewer papers is a field, however small the corpus.
FEWEST_IN_A_FIELD = 20
# A subject is broad if more than this share of the statements, and this many, have all its words.
BROAD_SHARE, NEVER_BROAD = 0.002, 15
# What a question gains or loses, in log odds.
IN_ITS_TITLE, FOR_A_TERM, FOR_AN_ASPECT, FOR_AGREEMENT = 1.0, 0.5, 0.4, 0.6
FOR_BREADTH, FOR_A_VAGUE_END, FOR_A_LOOSE_THE, PER_SENTENCE_BEFORE = -0.8, -0.7, -0.7, -0.15
# A task of more key words than this is more likely one paper's aim, with each further word.
PLAIN_TASK, PER_DETAIL = 5, -0.25
# The rarity of about two specific words.
A_FULL_SUBJECT = 10
TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*|[^\w\s]")


def clarities(pool: Pool, past: Searchable) -> dict[int, float]:
    """In log odds, for each statement whose question has a subject. Troubles are judged by their names instead."""
    worded = [row for row, question in enumerate(pool.questions) if question and pool.kinds[row] not in BY_NAME]
    papers = Counter(words for words, _ in {(pool.word_sets[row], pool.papers[row]) for row in worded})
    return {
        row: clarity(pool, row, past) + FOR_AGREEMENT * math.log(papers[pool.word_sets[row]])
        for row in worded
        if pool.word_sets[row] and has_a_subject(pool, row, past)
    }


def clarity(pool: Pool, row: int, past: Searchable) -> float:
    subject, tokens = pool.subject_of(row), TOKEN.findall(pool.texts[row])
    # An author puts the real subject in the title, and leaves a passing remark out of it.
    in_title = min(pool.weight(subject & pool.title_sets[row]) / A_FULL_SUBJECT, 1)
    pairs = [f"{one} {other}" for one, other in pairwise(tokens) if is_telling(one) and is_telling(other)]
    terms = sum(bool((past.holding(searched_words(pair), in_title=True) != pool.papers[row]).any()) for pair in pairs)
    breadth = math.log(max(pool.count_with(subject) / max(BROAD_SHARE * len(pool), NEVER_BROAD), 1))
    return float(
        IN_ITS_TITLE * in_title
        + FOR_A_TERM * min(terms, 2)
        + FOR_AN_ASPECT * bool(pool.word_sets[row] & pool.aspects)
        + FOR_BREADTH * breadth
        + FOR_A_VAGUE_END * (is_generic(tokens[-1]) or not is_telling(tokens[-1]))
        + FOR_A_LOOSE_THE * bool(loose_definites(pool.questions[row] or ""))
        + PER_DETAIL * (pool.questions[row] or "").startswith("How can") * max(len(pool.word_sets[row]) - PLAIN_TASK, 0)
        + PER_SENTENCE_BEFORE * min(pool.rows["position"][row], 3)
    )


def has_a_subject(pool: Pool, row: int, past: Searchable) -> bool:
    """One that is not a whole field."""
    words = [word for word in re.findall(r"[^\W_]+", pool.texts[row]) if is_telling(word) and not names_an_aspect(word)]
    if all(is_generic(word) or word in VERBS or word in GERUNDS for word in words):
        return False
    # "To increase throughput" has one word for a subject.
    if words[0] in VERBS or words[0] in GERUNDS:
        words = words[1:]
    if pool.kinds[row] == Kind.HARD and (pool.questions[row] or "").startswith("How can"):
        task = " ".join(dropwhile(lambda word: not is_telling(word), pool.texts[row].split()))
        titles = past.holding(searched_words(task), in_title=True)
        return len(titles) < max(COMMON_TASK * len(past), FEWEST_IN_A_FIELD)
    # A hyphen makes no more of a subject: "X-ray" is one word.
    if len(words) == 2 and "-".join(words) in pool.texts[row]:
        words = ["-".join(words)]
    return len(words) > 1 or len(past.holding(searched_words(words[0]))) < max(
        COMMON_WORD * len(past), FEWEST_IN_A_FIELD
    )
