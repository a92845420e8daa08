"""Whether the words of a question mean something to a reader who has not seen the paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import DESIGNATION, THING, Context
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, THIRD_PERSONS, specific_stems

LONGEST = 190
POINTS_ELSEWHERE = re.compile(
    r"\b(?:this|these|those|such(?! as)|our(?! (?:own )?(?:galaxy|universe|solar|sun))|here|we|us|my|you|former|latter"
    r"|above|aforementioned|said|proposed|respective|corresponding|resulting|either|both|another|others?|same|similar"
    r"|previous(?:ly)?|earlier|also|then|further|additional|remaining|instead|itself|so(?!.called)|therefore|thus|hence|(?:in|of|to|with|without) it|therein|thereof|now"
    r"|(?:of|in|to|for|on|can|is|does) that|analogous|given (?:task|model)|certain|particular|different ones|(?<!of )ones"
    r"|the (?:two|three|present|new|first|second|following)|there(?! (?:is|are|exists?)))\b",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"\b(?:it(?! (?:is )?(?:possible|true))|its|they|them|their)\b", re.IGNORECASE)
DEBRIS = re.compile(
    r"""\\[a-z]*(?:cite|ref)|\{\\|[\[\];:"“”?]|``|\bet al\b|\d{4}\)|\(\w\)|\w- \w|[a-z]\.[A-Z]|\be\.g\b|\bi\.e\b"""
    r"|[^\W\d]{22}|\b(?:a|an|the|of|in|and|or|for|to|with|however)$"
)
# After "the" and a noun, these go on to say which one is meant.
SAYS_WHICH = {"of", "between", "that", "which", "behind", "underlying", "responsible", "for", "to", "by", "in", "from"}
UNIQUE = re.compile(r"\b(?:universe|sun|solar|world|web|internet|wild|brain|medium|literature|vacuum|era)\b")


def loose_definites(text: str) -> list[str]:
    """Such as "the planet" or "the outflow": things that only the paper has introduced."""
    loose = []
    for match in re.finditer(r"\b[Tt]he (?=(.+))", text):
        words, following = [], ""
        for word in re.findall(r"[^\s,]+|,", match[1]):
            ends = word in FUNCTION_WORDS or word in SAYS_WHICH or word == "," or word in THIRD_PERSONS
            if words and ends and word != "and":
                following = word
                break
            words.append(word)
        noun = " ".join(words)
        is_said = following in SAYS_WHICH - {"in", "to", "by", "from"} or (
            following in SAYS_WHICH and not match.start()
        )
        if not is_said and not re.search(r"[A-Z]", noun) and not UNIQUE.search(noun):
            loose.append(noun)
    return loose


def is_whole(text: str) -> bool:
    balanced = text.count("(") == text.count(")") and text.count("$") in (0, 2)
    return balanced and len(text) <= LONGEST and not DEBRIS.search(text)


def points_elsewhere(text: str) -> bool:
    pronoun = PRONOUN.search(text)
    return bool(POINTS_ELSEWHERE.search(text) or (pronoun and len(specific_stems(text[: pronoun.start()])) < 2))


def is_known_thing(noun: str, context: Context) -> bool:
    """A term, such as "the cosmological constant", is told from "the outflow" by its length and by the title."""
    specific = specific_stems(noun)
    if len(specific) < 2 or re.match(rf"{THING}s? ", noun):
        return False
    shared = len(specific & context.title_stems)
    return shared >= 2 or (shared >= 1 and len(specific) >= 3) or context.abbreviated(noun) != noun


def standing_alone(text: str, context: Context) -> str | None:
    """The text, with the title's object if it needs one. None if a reader could not tell what it is about."""
    if not is_whole(text) or points_elsewhere(text):
        return None
    if not all(is_known_thing(noun, context) for noun in loose_definites(text)):
        # An opening sentence speaks of the field at large, and a later one of the paper's object.
        if context.object and context.position and context.object not in text and " in " not in text:
            text = f"{text} in {context.object}"
        if not context.object or context.object not in text:
            return None
    return text if names_a_subject(text, context) else None


def names_a_subject(text: str, context: Context) -> bool:
    specific = specific_stems(text)
    shared = len(specific & context.title_stems)
    if shared >= 2 or DESIGNATION.search(text):
        return True
    # An abstract's first sentences take nothing for granted, so they need not echo the title.
    return len(specific) >= 3 and (shared == 1 or context.position <= 1 or context.abbreviated(text) != text)
