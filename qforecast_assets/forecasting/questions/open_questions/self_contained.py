"""Whether the words of a question mean something to a reader who has not seen the paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import DESIGNATION, THING, Context
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASKABLE,
    FUNCTION_WORDS,
    THIRD_PERSONS,
    VERB_STEMS,
    VERBS,
    is_plural,
    specific_stems,
)

LONGEST = 170
LONGEST_TASK = 100
POINTS_ELSEWHERE = re.compile(
    r"\b(?:this|these|those|such(?! as)|(?:of|in|to|for|on|can|is|does|and) that|that new|(?:in|of|to|with|without) it"
    r"|itself|themselves|our(?! (?:own )?(?:galaxy|universe|solar|sun))|we|us|my|your?|here|therein|thereof"
    r"|(?<!\bis )(?<!\bare )there(?! (?:is|are|be|exists?))"
    r"|former|latter|above|aforementioned|said|proposed|novel|respective|corresponding|resulting|remaining"
    r"|either|both|another|others?|ones|same|similar|analogous|alternative|further|additional|previous(?:ly)?|earlier"
    r"|also|too$|else|anyway|then|now|still|instead|otherwise|therefore|thus|hence|so(?!.called)|vice versa"
    r"|(?:of|the) \d+(?= [a-z]+ed | un)|the [a-z]+s(?=['’] )|^that|(?:can|do|should) i"
    r"|recent|a (?:range|number|variety) of|given|certain|particular|specific"
    r"|(?:three|four|five|six)(?![- ]dimension|-)|all two|the (?:two|present|new|first|second|following|associated))\b"
)
PRONOUN = re.compile(r"\b(?:it(?! (?:is )?(?:possible|true))|its|they|them|their)\b", re.IGNORECASE)
DEBRIS = re.compile(
    r"""\\[a-z]*(?:cite|ref)|\{\\|[\[\];:"“”?]|``|\bet al\b|\d{4}\)| \(\w\)|\w- (?!and |or )\w|[a-z]\.[A-Z]"""
    r"|\be\.g\b|\bi\.e\b| [‘’`]|[^\W\d]{22}| and of | all the |^what .*, the |\bthe (?!universe|sun|brain)[a-z]+['’]s "
    r"|\b(?:a|an|the|of|in|and|or|for|to|with|by|from|that|however|driven|based|induced|(?:low|high)-\w+)$"
)
# "The" and its noun, which ends where a small word or a verb comes.
ENDS_A_NOUN = "|".join(sorted((FUNCTION_WORDS | {"underlying", "responsible", "able", "capable", "behind"}) - {"and"}))
DEFINITE = re.compile(
    rf"\b[Tt]he (?=(.+?)(?:,|$| ({ENDS_A_NOUN})(?= |$)| (?:{'|'.join(sorted(THIRD_PERSONS))}) (?!of |that |behind )"
    rf"|(?<=s) (?:{'|'.join(sorted(VERBS))}) ))"
)
SAYS_WHICH = {"of", "between", "that", "which", "behind", "underlying", "responsible"}
IS_ONE_OF_A_KIND = re.compile(
    r"[A-Z]|\b(?:universe|sun|solar|world|web|internet|wild|brain|medium|literature|vacuum)\b"
)
LACKS_AN_OBJECT = re.compile(rf"(?:can|do|does) .*ly (?:{'|'.join(sorted(VERBS))})$")
ROLE_IN_NOTHING = re.compile(
    r"what \w+ the (?:\w+ )?(?:role|effect|impact|influence|importance|contribution)s? of (?!.* (?:in|on|to|for|upon) )"
)
ASKS_FOR_ORIGIN = re.compile(r"what \w+ the (?:\w+ )?(?:origin|nature|cause|source|mechanism)s? ")
# From here on, an abstract speaks of its own details.
LATE_POSITION = 2
# Of such a question's words, the share that the title must have too.
LATE_SHARE = 0.4


def loose_definites(text: str) -> list[str]:
    """Such as "the planet" or "the outflow": things that only the paper has introduced."""
    return [
        noun
        for noun, following in DEFINITE.findall(text)
        if not (following in SAYS_WHICH or (following == "for" and noun.split()[-1] in ASKABLE))
        and (not IS_ONE_OF_A_KIND.search(noun) or re.match(rf"{THING}s? [a-z]", noun))
    ]


def is_whole(text: str) -> bool:
    balanced = text.count("(") == text.count(")") and text.count("$") in (0, 2, 4)
    return balanced and len(text) <= LONGEST and not DEBRIS.search(text) and not LACKS_AN_OBJECT.match(text)


def points_elsewhere(text: str) -> bool:
    if POINTS_ELSEWHERE.search(text.lower()):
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


def is_known_thing(noun: str, text: str, context: Context) -> bool:
    """A term, such as "the initial mass function": the paper abbreviates it, or uses it before introducing much."""
    specific = specific_stems(noun)
    if re.match(rf"{THING}s?\b", noun) or not specific:
        return False
    if len(specific) == 1:
        return context.position <= 0 and " " in noun and not (text.startswith("what ") and text.endswith(noun))
    # "The radio emission" needs the rest of what the title calls it: "... from young stars".
    if context.position > 0 and any(
        f"{noun.lower()} {word} " in context.title.lower() for word in ("from", "in", "of")
    ):
        return not text.endswith(noun)
    shared = len(specific & context.title_stems)
    return context.position <= 0 or shared >= (1 if context.position == 1 else 2) or context.abbreviated(noun) != noun


def names_a_subject(text: str, context: Context) -> bool:
    # "Are robust models robust?" plays on a word.
    *words, last = text.split(" ")
    if ROLE_IN_NOTHING.match(text) or (last in words and len(words) < 7):
        return False
    if DESIGNATION.search(text):
        return True
    specific = specific_stems(text)
    shared = len(specific & context.title_stems)
    if re.match(r"what (?:is|are|governs) the ", text):
        is_enough = len(specific) >= 2
    else:
        is_enough = len(specific - VERB_STEMS) >= 3
    # An abstract's first sentences take nothing for granted, so they need not echo the title.
    if ASKS_FOR_ORIGIN.match(text):
        is_general = context.position <= 1 or (len(specific) >= 3 and context.abbreviated(text) != text)
        return is_enough and (shared >= 2 or is_general)
    if context.position >= LATE_POSITION:
        return is_enough and shared >= 2 and shared >= LATE_SHARE * len(specific)
    return is_enough and (shared >= 2 or (context.position <= 0 and len(specific) >= 3))


def is_the_papers_task(text: str, context: Context) -> bool:
    """An abstract calls many of its own steps hard. A real problem is short, and opens it or is in the title."""
    shared = len(specific_stems(text) & context.title_stems)
    is_central = context.position <= 0 or shared >= (2 if context.position < LATE_POSITION else 3)
    return is_central and len(text) <= LONGEST_TASK


def standing_alone(text: str, context: Context, is_task: bool = False) -> str | None:
    """The text, with a name from the title if it needs one. None if a reader could not tell what it is about."""
    if points_elsewhere(text) or not is_whole(text) or has_own_abbreviation(text, context):
        return None
    if is_task and not is_the_papers_task(text, context):
        return None
    has_room = " in " not in text
    if not all(is_known_thing(noun, text, context) for noun in loose_definites(text)):
        # An opening sentence speaks of the field at large, and a later one of the paper's object.
        if not text.startswith("what "):
            return None
        if has_room and context.object and context.position > 0 and context.object not in text:
            text = f"{text} in {context.object}"
        if not context.object or context.object not in text:
            return None
    if names_a_subject(text, context):
        return text
    if has_room and context.position < LATE_POSITION and context.setting and specific_stems(text):
        placed = f"{text} in {context.setting}"
        is_news = not specific_stems(text) & specific_stems(context.setting)
        return placed if is_news and names_a_subject(placed, context) else None
    return None
