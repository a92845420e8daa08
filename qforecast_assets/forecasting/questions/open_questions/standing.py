"""Whether the words of a question mean something to a reader who has not seen the paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import DESIGNATION, THING, Context
from qforecast_assets.forecasting.questions.open_questions.words import (
    FUNCTION_WORDS,
    THIRD_PERSONS,
    VERB_STEMS,
    VERBS,
    is_plural,
    specific_stems,
)

LONGEST = 170
POINTS_ELSEWHERE = re.compile(
    r"\b(?:this|these|those|such(?! as)|(?:of|in|to|for|on|can|is|does) that|(?:in|of|to|with|without) it|itself"
    r"|our(?! (?:own )?(?:galaxy|universe|solar|sun))|we|us|my|you|here|there(?! (?:is|are|exists?))|therein|thereof"
    r"|former|latter|above|aforementioned|said|proposed|novel|respective|corresponding|resulting|remaining"
    r"|either|both|another|others?|ones|same|similar|analogous|alternative|further|additional|previous(?:ly)?|earlier"
    r"|also|then|now|still|instead|otherwise|therefore|thus|hence|so(?!.called)|vice versa"
    r"|recent|given|certain|particular|specific"
    r"|all (?:two|three|four|five)|the (?:two|three|four|five|present|new|first|second|following|associated))\b",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"\b(?:it(?! (?:is )?(?:possible|true))|its|they|them|their)\b", re.IGNORECASE)
DEBRIS = re.compile(
    r"""\\[a-z]*(?:cite|ref)|\{\\|[\[\];:"“”?]|``|\bet al\b|\d{4}\)|\(\w\)|\w- \w|[a-z]\.[A-Z]|\be\.g\b|\bi\.e\b"""
    r"| [‘’`]|[^\W\d]{22}|\b(?:a|an|the|of|in|and|or|for|to|with|however)$"
)
# "The" and its noun, which ends where a small word or a verb comes.
ENDS_A_NOUN = "|".join(
    sorted((FUNCTION_WORDS | THIRD_PERSONS.keys() | {"underlying", "responsible", "able", "capable"}) - {"and"})
)
DEFINITE = re.compile(rf"\b[Tt]he (?=(.+?)(?:,|$| ({ENDS_A_NOUN})(?= |$)|(?<=s) (?:{'|'.join(sorted(VERBS))}) ))")
SAYS_WHICH = {"of", "between", "that", "which", "behind", "underlying", "responsible", "for"}
IS_ONE_OF_A_KIND = re.compile(
    r"[A-Z]|\b(?:universe|sun|solar|world|web|internet|wild|brain|medium|literature|vacuum)\b"
)
ROLE_IN_NOTHING = re.compile(
    r"what \w+ the (?:\w+ )?(?:role|effect|impact|influence|importance|contribution)s? of (?!.* (?:in|on|to|for|upon) )"
)
# From here on, an abstract speaks of its own details.
LATE_POSITION = 4


def loose_definites(text: str) -> list[str]:
    """Such as "the planet" or "the outflow": things that only the paper has introduced."""
    return [
        noun
        for noun, following in DEFINITE.findall(text)
        if following not in SAYS_WHICH and (not IS_ONE_OF_A_KIND.search(noun) or re.match(rf"{THING}s? [a-z]", noun))
    ]


def is_whole(text: str) -> bool:
    balanced = text.count("(") == text.count(")") and text.count("$") in (0, 2)
    return balanced and len(text) <= LONGEST and not DEBRIS.search(text)


def points_elsewhere(text: str) -> bool:
    if POINTS_ELSEWHERE.search(text):
        return True
    if not (pronoun := PRONOUN.search(text)):
        return False
    before = text[: pronoun.start()]
    lacks_a_plural = pronoun[0].startswith("the") and not any(map(is_plural, before.split()))
    return lacks_a_plural or len(specific_stems(before)) < 2


def has_own_abbreviation(text: str, context: Context) -> bool:
    """One that the abstract had to define, in words that could not be put in its place."""
    used = re.findall(r"\b([A-Z]{2,})s?\b(?! ?\d)", text)
    return any(f"({short})" in context.abstract or f"({short}s)" in context.abstract for short in used)


def is_known_thing(noun: str, context: Context) -> bool:
    """A term, such as "the initial mass function": the paper abbreviates it, or uses it before introducing anything."""
    specific = specific_stems(noun)
    if len(specific) < 2 or re.match(rf"{THING}s? ", noun):
        return False
    return context.abbreviated(noun) != noun or (not context.position and bool(specific & context.title_stems))


def names_a_subject(text: str, context: Context) -> bool:
    if ROLE_IN_NOTHING.match(text):
        return False
    if DESIGNATION.search(text):
        return True
    specific = specific_stems(text)
    shared = len(specific & context.title_stems)
    if re.match(r"what (?:is|are|governs) the ", text):
        is_enough = len(specific) >= 2
    else:
        is_enough = len(specific - VERB_STEMS) >= 3
    if context.position >= LATE_POSITION:
        return is_enough and shared >= 2 and 3 * shared >= len(specific)
    # An abstract's first sentences take nothing for granted, so they need not echo the title.
    is_general = len(specific) >= 3 and (context.position <= 1 or context.abbreviated(text) != text)
    return is_enough and (shared >= 2 or is_general)


def standing_alone(text: str, context: Context) -> str | None:
    """The text, with a name from the title if it needs one. None if a reader could not tell what it is about."""
    if not is_whole(text) or points_elsewhere(text) or has_own_abbreviation(text, context):
        return None
    has_room = " in " not in text
    if not all(is_known_thing(noun, context) for noun in loose_definites(text)):
        # An opening sentence speaks of the field at large, and a later one of the paper's object.
        if has_room and context.object and context.position and context.object not in text:
            text = f"{text} in {context.object}"
        if not context.object or context.object not in text:
            return None
    if names_a_subject(text, context):
        return text
    if has_room and context.setting and specific_stems(text):
        placed = f"{text} in {context.setting}"
        is_news = not specific_stems(text) & specific_stems(context.setting)
        return placed if is_news and names_a_subject(placed, context) else None
    return None
