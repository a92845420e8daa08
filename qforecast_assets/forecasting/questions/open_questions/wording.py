"""Plain questions, made from the thing that a sentence calls unknown or hard."""

import re

from qforecast_assets.forecasting.questions.open_questions.inversion import AUXILIARY, WH, direct
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASKABLE,
    FEATS,
    FUNCTION_WORDS,
    GERUNDS,
    PROCESSES,
    TASKS,
    VERBS,
    is_plural,
    specific_stems,
)

PADDING = re.compile(
    r"^(?:the (?:question|problem|issue|task) (?:of |as to )?(?=how |whether |why |[a-z]+ing )|exactly "
    rf"|precisely |(?:understanding|explaining|determining) (?={WH} )|(?:many |the )?details of (?=the |how ))"
)
UNDERSTANDING = re.compile(
    rf"^(?:understanding|explaining|(?:an?|the|our)(?: [\w-]+)? understanding of) (?=the |{WH} )"
)
# The words before a phrase's first preposition, of which the last is its head.
HEAD = re.compile(
    r"((?:[\w-]+,? ){1,6}?)(?:of|for|between|behind|underlying|responsible|that|by which|in|during|[a-z]+ing the) "
)
# "The coronal heating mechanism" has its subject before its head.
COMPOUND = re.compile(r"the (?:[\w-]+ ){2,4}(?:mechanisms?|process(?:es)?)")
HAS_VERB = re.compile(rf"\b(?:{AUXILIARY}|has|have|had|(?<!by )which|whose|where|remains?|and (?:how|whether|why))\b")
NO_PURPOSE = re.compile(
    r"(?:to )?(?:[a-z]+ly )?(?:us|utili[sz]|leverag|exploit|incorporat|inject)(?:e|ing)? (?!.* (?:to|as|for|in|into) )"
)
SECOND_AIM = re.compile(
    rf" and (?:to |[a-z]+ly )?(?:{'|'.join(sorted(VERBS))}|search|study|look) (?:the|an?|its|their|for) .*"
)


def head_words(phrase: str) -> list[str]:
    head = HEAD.match(phrase)
    first = phrase.split()[0]
    is_noun_phrase = (first == "the" or first not in FUNCTION_WORDS) and first not in GERUNDS
    # In "the factors influencing growth", the last word is not the head.
    if head and re.search(r"s [a-z]+ing ", head[1]):
        return []
    return head[1].split() if head and is_noun_phrase and not HAS_VERB.search(phrase) else []


def is_a_process(name: str) -> bool:
    """Such as "polar ice formation", with no word but those of its name."""
    words = name.split()
    is_name = 2 < len(words) < 6 and not FUNCTION_WORDS.intersection(words) and words[0] not in GERUNDS
    return is_name and words[-1] in PROCESSES and words[-1] not in FEATS


def about(matter: str) -> str | None:
    """For something that is said to be unknown."""
    matter = SECOND_AIM.sub("", UNDERSTANDING.sub("", PADDING.sub("", matter)))
    matter = re.sub("^the (extent|degree) to which ", r"to what \1 ", matter)
    matter = re.sub("^the (?:way|manner) (?:in|by) which ", "how ", matter)
    if re.match(rf"{WH} ", matter):
        return direct(matter)
    if COMPOUND.fullmatch(matter) and not FUNCTION_WORDS.intersection(matter.split()[1:]):
        return f"what {'are' if is_plural(matter) else 'is'} {matter}"
    if is_a_process(matter):
        return f"what governs {matter}"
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
    has_no_purpose = NO_PURPOSE.match(goal)
    if HAS_VERB.search(goal) or has_no_purpose:
        return None
    if (match := re.fullmatch(r"to ((?:[a-z]+ly )?(\w+) .+)", goal)) and match[2] in VERBS:
        return match[1]
    match = re.fullmatch(r"((?:[a-z]+ly )?)([a-z]+ing)(?: and ([a-z]+ing))? (?!(?:of|and|or|in|for) )(.+)", goal)
    if not match or re.search(r" (?:and|or) [a-z]+ing ", match[4]):
        return None
    verbs = [GERUNDS.get(word, "") for word in match.group(2, 3) if word]
    return f"{match[1]}{' and '.join(verbs)} {match[4]}" if all(verbs) else None


def whether_possible(thing: str) -> str | None:
    """From "the possibility of superfluidity in polar gases"."""
    match = re.fullmatch(r"((?:[\w-]+ ){0,4}?[\w-]+) (in .+)", thing)
    if not match or HAS_VERB.search(thing) or re.search(r"ing\b| (?:of|to|for|as|and) |^the ", match[1]):
        return None
    return f"{'are' if is_plural(match[1]) else 'is'} {match[1]} possible {match[2]}"


def how_to_improve(task: str) -> str | None:
    """For a hard task that is known by a name, as "glacier surge forecasting" is."""
    task = task.removeprefix("the task of ")
    name = re.split(" (?:in|for|from|on) ", task)[0].split()
    is_name = (
        len(name) > 1
        and not FUNCTION_WORDS.intersection(name)
        and name[0] not in GERUNDS
        and name[0] != "understanding"
    )
    if is_name and (name[-1].lower() in TASKS or name[-1].lower() in FEATS) and not HAS_VERB.search(task):
        return f"how can we improve {task}"
    return None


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
