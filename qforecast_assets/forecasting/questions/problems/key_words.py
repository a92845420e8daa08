"""The words that say what a statement is about, so that two wordings of one problem share them."""

import re
from functools import cache

from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, FILLER, FUNCTION_WORDS, stem, stems_of

# They say that something is a problem, and not which.
MARKING = frozenset(stems_of("lack scarcity scarce shortage paucity dearth challenge difficulty discrepancy remain"))


@cache
def key_word(word: str) -> str | None:
    """Its stem, or the aspect that it asks about: "source" and "origin" are one."""
    if word in FUNCTION_WORDS or (root := stem(word)) in FILLER or root in MARKING:
        return None
    return ASPECTS.get(root, root)


def key_words(text: str) -> list[str]:
    return sorted(
        {key for word in re.findall(r"ultra|[^\W_]{2,}|\d|\b\w(?=-)", text.lower()) if (key := key_word(word))}
    )
