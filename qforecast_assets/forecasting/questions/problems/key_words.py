"""The words that say what a statement is about, so that two wordings of one problem share them."""

import re
from functools import cache

from qforecast_assets.forecasting.questions.abbreviations import PREFIXED, usual_spelling
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASPECTS,
    FILLER,
    FUNCTION_WORDS,
    PROCESSES,
    VAGUE,
    stem,
    stems_of,
)

# They say that something is a problem, and not which.
MARKING = frozenset(
    stems_of(
        "lack scarcity scarce shortage paucity dearth challenge difficulty discrepancy remain problem puzzle paradox"
    )
)

# Whoever wants to provide a thing also wants to support it.
LIGHT_VERBS = frozenset(stems_of("provide support enable ensure maintain guarantee handle obtain tackle deal address"))
# Any field has several words for its data.
DATA = frozenset(stems_of("data dataset corpus corpora resource annotation annotated labeled labelled benchmark"))
# They add nothing to "the lack of data".
PLENTY = frozenset(stems_of("available availability sufficient enough adequate suitable publicly manually"))
PLENTY_OF_DATA = re.compile(
    r"\b(?:(?:large|scale|high|quality|training|enough|sufficient|amounts? of|human|supervised)[ ,-]+)+"
    r"(?=data|corp|annot|label|resou)"
)
ASKED_ABOUT = frozenset([*ASPECTS.values(), *stems_of("evolution evaluate measure structure")])
SAME_AS = ASPECTS | dict.fromkeys(DATA, "data") | {stem("societal"): stem("social")}
# They name no subject.
GENERIC = (
    VAGUE | ASPECTS.keys() | DATA | frozenset(stems_of("amount instance annotate manual size ambiguity example art"))
)


@cache
def key_word(word: str) -> str | None:
    """Its stem, or the aspect that it asks about: "source" and "origin" are one."""
    if (
        word in FUNCTION_WORDS
        or (root := stem(usual_spelling(word))) in FILLER
        or root in MARKING | PLENTY | LIGHT_VERBS
    ):
        return None
    return SAME_AS.get(root, root)


def key_words(text: str) -> list[str]:
    plain = PLENTY_OF_DATA.sub("", PREFIXED.sub(r"\1", text.lower().replace("ultra", "ultra ")))
    return list(filter(None, map(key_word, re.findall(r"[^\W_]{2,}|\d|\b\w(?=-)", plain))))


def is_telling(word: str) -> bool:
    return word[0].isalnum() and key_word(word.lower()) is not None


def names_an_aspect(word: str) -> bool:
    """What is asked about a subject, such as its origin or its evolution."""
    return stem(word.lower()) in ASPECTS or word.lower() in PROCESSES


def is_generic(word: str) -> bool:
    return stem(word.lower()) in GENERIC
