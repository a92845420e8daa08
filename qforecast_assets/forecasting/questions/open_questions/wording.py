"""Plain questions, made from the thing that a sentence calls unknown or hard."""

import re

from qforecast_assets.forecasting.questions.open_questions.inversion import AUXILIARY, WH, direct
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASKABLE,
    FEATS,
    FUNCTION_WORDS,
    GERUNDS,
    PROCESSES,
    VERBS,
    is_plural,
    specific_stems,
)

PADDING = re.compile(
    r"^(?:the (?:question|problem|issue|task) (?:of |as to )?(?=how |whether |why |[a-z]+ing )|exactly "
    rf"|(?:understanding|explaining|determining) (?={WH} ))"
)
UNDERSTANDING = re.compile(
    rf"^(?:understanding|explaining|(?:an?|the|our)(?: [\w-]+)? understanding of) (?=the |{WH} )"
)
# The words before a phrase's first preposition, of which the last is its head.
HEAD = re.compile(
    r"((?:[\w-]+,? ){1,6}?)(?:of|for|between|behind|underlying|responsible|that|by which|in|during|[a-z]+ing the) "
)
HAS_VERB = re.compile(rf"\b(?:{AUXILIARY}|has|have|had|(?<!by )which|whose|where|remains?|and (?:how|whether|why))\b")


def head_words(phrase: str) -> list[str]:
    head = HEAD.match(phrase)
    first = phrase.split()[0]
    is_noun_phrase = (first == "the" or first not in FUNCTION_WORDS) and first not in GERUNDS
    # In "the factors influencing growth", the last word is not the head.
    if head and re.search(r"s [a-z]+ing ", head[1]):
        return []
    return head[1].split() if head and is_noun_phrase and not HAS_VERB.search(phrase) else []


def about(matter: str) -> str | None:
    """For something that is said to be unknown."""
    matter = UNDERSTANDING.sub("", PADDING.sub("", matter))
    if re.match(rf"{WH} ", matter):
        return direct(matter)
    if not matter or not (words := head_words(matter)):
        return None
    article = "" if words[0] == "the" else "the "
    if words[-1] in ASKABLE and not FEATS.keys() & set(words):
        return f"what {'are' if 'and' in words or is_plural(words[-1]) else 'is'} {article}{matter}"
    if words[-1] in PROCESSES:
        return f"what governs {article}{matter}"
    return None


def action_of(goal: str) -> str | None:
    """The bare verb and its object, from "to cool molecules" or "cooling molecules"."""
    has_no_purpose = re.match(r"(?:to use|using) (?!.* (?:to|as|for|in) )", goal)
    if HAS_VERB.search(goal) or has_no_purpose:
        return None
    if (match := re.fullmatch(r"to ((?:[a-z]+ly )?(\w+) .+)", goal)) and match[2] in VERBS:
        return match[1]
    match = re.fullmatch(r"((?:[a-z]+ly )?)([a-z]+ing)(?: and ([a-z]+ing))? (?!(?:of|and|or|in|for) )(.+)", goal)
    if not match or re.search(r" (?:and|or) [a-z]+ing ", match[4]):
        return None
    verbs = [GERUNDS.get(word, "") for word in match.group(2, 3) if word]
    return f"{match[1]}{' and '.join(verbs)} {match[4]}" if all(verbs) else None


def how_to(goal: str) -> str | None:
    """For something that is said to be hard: "cooling molecules", or "the cooling of molecules"."""
    goal = re.sub(r" (?:because|due to|owing to) .*", "", PADDING.sub("", goal))
    if re.match(rf"{WH} ", goal):
        return direct(goal)
    if action := action_of(goal):
        return f"how can we {action}"
    match = re.fullmatch(r"(?:the |an? )?((?:[a-z-]+ ){0,2})(\w+) of (.+)", goal)
    if not match or match[2] not in FEATS or HAS_VERB.search(goal) or FUNCTION_WORDS.intersection(match[1].split()):
        return None
    return f"how can {goal} be achieved" if specific_stems(match[1]) else f"how can we {FEATS[match[2]]} {match[3]}"
