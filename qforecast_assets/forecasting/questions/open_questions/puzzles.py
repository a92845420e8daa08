"""Questions that a field knows by name."""

import re

from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.words import FEATS, FUNCTION_WORDS, specific_stems

NAMED_PUZZLE = re.compile(
    r"(?:\bthe |\b(?=[A-Z][\w-]+'s ))(?:(?:so-called|well-known|famous|notorious|long-?standing) )?"
    r"((?:[\w'/-]+ ){1,4}?)"
    r"(puzzle|paradox|conjecture|problem)\b(?! (?:of|that|by|about|for|on|where)\b)"
)
# Words that describe a puzzle without naming it, or that name an exercise.
NO_NAME = re.compile(
    r"\b(?:\w+ed|entire|crossword|recent|apparent|original|classical|oldest|main|old|following|general|present|above"
    r"|challenging|important|difficult"
    r"|corresponding|resulting|underlying|inverse|value|eigenvalue|optimi[sz]ation|word|overall"
    r"|equivalent|conventional|usual|naive|new)\b"
)


def named_puzzle(sentence: str, context: Context) -> str | None:
    """As in "the proton radius puzzle". Its name says what it is about, whatever the title."""
    has_a_kind = any(kind in sentence for kind in (" puzzle", " paradox", " conjecture", " problem"))
    match = has_a_kind and NAMED_PUZZLE.search(sentence) and NAMED_PUZZLE.search(context.spelt_out(sentence))
    if not match or re.search(markers.SETTLED, sentence):
        return None
    name, kind = match[1].strip(), match[2]
    is_name = len(specific_stems(name)) >= 2 or (kind != "problem" and name[0].isupper() and "'s" not in name)
    if not is_name or FUNCTION_WORDS.intersection(name.split()) or NO_NAME.search(name):
        return None
    if "'s" not in name:
        name = f"the {name}"
    if kind == "conjecture":
        return f"Does {name} conjecture hold?"
    if kind == "problem":
        is_open = re.search(markers.NAMED_PROBLEM, sentence.lower()) and name.split()[-1].lower() not in FEATS
        return f"How can {name} problem be solved?" if is_open else None
    # A crossword puzzle is not one that anybody sets out to explain.
    is_at_issue = re.search(r"solv|solution|expla|light on|origin|address", sentence)
    return f"How can {name} {kind} be resolved?" if is_at_issue else None
