"""Questions that have no subject, or that are a whole field."""

import re
from itertools import dropwhile

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.words import GERUNDS, VERBS
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, names_an_aspect
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.literature.queries.search import Searchable

# A subject of one word is a whole field if this share of the papers hold it, and a task if this share of titles do.
COMMON_WORD, COMMON_TASK = 0.01, 0.0007
# No subject of fewer papers is a field, however small the corpus.
FEWEST_IN_A_FIELD = 20


def is_specific(pool: Pool, row: int, past: Searchable) -> bool:
    words = [word for word in re.findall(r"[^\W_]+", pool.texts[row]) if is_telling(word) and not names_an_aspect(word)]
    if all(is_generic(word) or word in VERBS or word in GERUNDS for word in words):
        return False
    if (pool.questions[row] or "").startswith("How can we improve"):
        task = " ".join(dropwhile(lambda word: not is_telling(word), pool.texts[row].split()))
        titles = past.holding(searched_words(task), in_title=True)
        return len(titles) < max(COMMON_TASK * len(past), FEWEST_IN_A_FIELD)
    # A hyphen makes no more of a subject: "X-ray" is one word.
    if len(words) == 2 and "-".join(words) in pool.texts[row]:
        words = ["-".join(words)]
    return len(words) > 1 or len(past.holding(searched_words(words[0]))) < max(
        COMMON_WORD * len(past), FEWEST_IN_A_FIELD
    )
