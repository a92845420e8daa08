"""Troubles that cut across tasks, such as exposure bias. Their statements share a name and little else."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.abbreviations import Words, searched_words
from qforecast_assets.forecasting.questions.problems.gaps import IS_UNSETTLED, SHORTAGE, Kind
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, key_word
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.literature.queries.index import WordIndex
from qforecast_assets.literature.queries.search import Searchable

# A phrase names a trouble if this share of the papers that use it do so in a statement. "Noise" does not.
MOSTLY_A_TROUBLE, IF_ONE_WORD, IF_OFTEN_NAMED = 0.15, 0.25, 0.08
# A word that more of the papers hold, and more than so many, cannot name a problem by itself, or before "problem".
COMMON_WORD, COMMON_IN_A_NAME, NEVER_COMMON = 0.005, 0.015, 40
# It still can, as "hallucination" does, if this many papers and this share of its users call it a trouble.
MANY_NAMERS, NAMED_SHARE = 10, 0.05
IS_SHORT = r"(?i)lack|scarc|short|paucity|dearth|limited|insufficient|availab|expensive|costly|requir|rel(?:y|ie|ia)"
# They could be said of any trouble.
ANY_TROUBLE = searched_words(
    "inability drawback shortcoming limitation weakness degradation drop poor limited insufficient several severe"
    " serious error instability failure risk cost complexity uncertainty"
    " absence fact state art need bias biases inductive reliance"
)
BY_NAME = {Kind.TROUBLE, Kind.BURDEN, Kind.NAMED}


def name_in(text: str) -> tuple[str, bool]:
    """The trouble's name, or what there is too little of, and whether it is the latter."""
    name, shortages = re.subn(rf"^(?:\w+ )?{SHORTAGE} (?:an? )?", "", text)
    return name.removesuffix(" problem"), bool(shortages)


def statements_by_name(pool: Pool, past: Searchable) -> dict[int, np.ndarray]:
    """For each statement that names a trouble which another paper names too, all that use the name."""
    namers = defaultdict[tuple[Words, bool], list[int]](list)
    for row, text in enumerate(pool.texts):
        if pool.kinds[row] in BY_NAME and pool.questions[row]:
            name, is_shortage = name_in(text)
            namers[searched_words(name), is_shortage].append(row)
    sentences = WordIndex.of(pool.rows.select(title="sentence", abstract=pl.lit("")))
    speaks_of_shortage = pool.rows["sentence"].str.contains(IS_SHORT).to_numpy()
    found: dict[int, np.ndarray] = {}
    for (words, of_shortage), rows in namers.items():
        if len(set(pool.papers[rows])) < 2 or not says_which(words, of_shortage):
            continue
        is_well_known = len(set(pool.papers[rows])) >= max(MANY_NAMERS, NAMED_SHARE * len(past.holding(words)))
        if not (of_shortage or is_well_known) and is_too_common(pool.texts[rows[0]], pool.kinds[rows[0]], past):
            continue
        using = np.union1d(sentences.holding(words), rows)
        papers = np.union1d(past.holding(words), pool.papers[using])
        using = np.union1d(using[speaks_of_shortage[using]], rows) if of_shortage else using
        called = [row for row in rows if pool.kinds[row] == Kind.NAMED]
        share = MOSTLY_A_TROUBLE if len(words) > 1 or of_shortage else IF_ONE_WORD
        if len(words) > 1 and not called and len(set(pool.papers[rows])) > 2:
            share = IF_OFTEN_NAMED
        if len(set(pool.papers[using])) >= share * len(papers):
            found |= dict.fromkeys(rows, using)
        elif len(called) > 1:
            # "Lithium" is no trouble, and "the lithium problem" is.
            found |= dict.fromkeys(called, np.union1d(sentences.holding(searched_words(pool.texts[called[0]])), called))
    return found


def says_which(name: Words, of_shortage: bool) -> bool:
    if of_shortage and name and key_word(name[-1]) == "data":
        return True
    # The words that mark a statement are common in statements, whatever they mean.
    if IS_UNSETTLED.fullmatch(" ".join(name)):
        return False
    return any(is_telling(word) and not is_generic(word) and word not in ANY_TROUBLE for word in name)


def is_too_common(text: str, kind: str, past: Searchable) -> bool:
    """ "Attacks", or "the mass discrepancy", are another problem in each corner of a field."""
    words, share = searched_words(re.sub("^(?:various|several|different|multiple) ", "", text)), COMMON_WORD
    if kind == Kind.NAMED:
        words, share = words[:-1], COMMON_IN_A_NAME
    return len(words) == 1 and len(past.holding(words)) > max(share * len(past), NEVER_COMMON)
