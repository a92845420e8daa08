"""The question that a sentence states."""

import re
from collections.abc import Iterator

from qforecast_assets.forecasting.questions.mining import FUTURE_WORK, TENSION
from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.clauses import (
    first_clause,
    is_one_clause,
    last_clause,
    without_asides,
)
from qforecast_assets.forecasting.questions.open_questions.inversion import ADVERBIAL, AUXILIARY, WH, has_verb, inverted
from qforecast_assets.forecasting.questions.open_questions.markers import BE, DEGREE, HARD, OPEN_QUESTION, UNKNOWN
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.standing import standing_alone
from qforecast_assets.forecasting.questions.open_questions.wording import HAS_VERB, about, how_to
from qforecast_assets.forecasting.questions.open_questions.words import FEATS, FUNCTION_WORDS, specific_stems
from qforecast_assets.forecasting.questions.templates import FRAMES

Readings = Iterator[str | None]

IN_A_FIELD = r"(?: (?:in|of|for)(?: [\w-]+){1,4})?"
UNKNOWN_FOLLOWS = re.compile(
    rf"\b(?:it {DEGREE}{BE} {DEGREE}(?:{UNKNOWN}|open),?(?: as to)?(?= {WH} )"
    rf"|{markers.LITTLE_IS_KNOWN} (?:about|on|regarding|of)"
    rf"|{OPEN_QUESTION}{IN_A_FIELD}(?: is| remains| concerns| of)(?: that of| as to)?(?! to )) ",
    re.IGNORECASE,
)
GOAL_FOLLOWS = re.compile(
    rf"\b(?:it {DEGREE}{BE} {DEGREE}(?:{HARD}|an? {OPEN_QUESTION})|(?:challenge|{OPEN_QUESTION}){IN_A_FIELD} (?:is|remains))"
    r" (?=(?:how )?to )",
    re.IGNORECASE,
)
IS_ASKED = re.compile(markers.ASKS)
# What follows the marker must not change its sense, as in "is not known to contain".
IS_OPEN = re.compile(
    rf",? {DEGREE}{BE} {DEGREE}(?:(?P<unknown>{UNKNOWN})|{HARD})"
    r"(?=[.,;:]| (?:and|but|because|due|owing|despite|since|as|in|for|at|from|yet|so far|to date|today|that|with|of"
    r"|given|even|among|after|both|[a-z]+(?:ly|ing))\b)"
)
# Nothing may come between a subject and its origin that the origin could belong to instead.
OF_UNKNOWN_ORIGIN = re.compile(
    r"\b(?:is|are|constitutes?) (?:(?!\b(?:with|that|in|from|by|around|and the|to)\b).)*?"
    rf"(?:\b(?:of|with) (?:an? )?{DEGREE}{markers.UNKNOWN_ORIGIN}"
    rf"|\bwhose (?:physical )?(?:origin|nature|source|progenitor)s? {DEGREE}{BE} {DEGREE}{UNKNOWN})"
    r"|\bare (?:an? )?(?:mysterious|enigmatic) "
)
DIRECT = re.compile(rf"(?:{WH}(?: [\w-]+){{0,3}} )?(?:{AUXILIARY}|do|does) |what [a-z]+s ")
CONJECTURE = re.compile(rf"\b{markers.CONJECTURE} ")
CONJECTURED_TO = re.compile(rf" {markers.CONJECTURED_TO} ")
SETTLED = re.compile(r"\b(?:(?:dis)?prov(?:e|ed|en|ing)|proof|verif\w+|(?:re)?solved|wrong|false|incorrect)\b")
NAMED_PUZZLE = re.compile(
    r"\bthe (?:(?:so-called|well-known|famous|notorious|long-?standing) )?((?:[\w'/-]+ ){1,4}?)"
    r"(puzzle|paradox|conjecture|problem)\b(?! (?:of|that|by|about|for|on|where)\b)"
)
# Words that describe a puzzle without naming it, or that name an exercise.
NO_NAME = re.compile(
    r"\b(?:\w+ed|recent|apparent|original|main|old|following|general|present|above|challenging|important|difficult"
    r"|corresponding|resulting|underlying|inverse|value|eigenvalue|optimi[sz]ation|word|overall|equivalent|conventional|usual|naive|new)\b"
)
FRAME = re.compile(r"^(?:how can we (?:[a-z]+ly |best )?\w+ |can we tell |is it true that )")
QUOTING_FRAMES = {"conflict": FRAMES[TENSION], "open_problem": FRAMES[FUTURE_WORK]}


def unknowns(sentence: str, context: Context) -> Readings:
    """As in "it is unclear how stars form" and "the origin of life is unknown"."""
    if match := UNKNOWN_FOLLOWS.search(sentence):
        yield about(context.named(first_clause(sentence[match.end() :]), sentence[: match.start()]))
    elif match := GOAL_FOLLOWS.search(sentence):
        yield how_to(context.named(first_clause(sentence[match.end() :]), sentence[: match.start()]))
    elif match := IS_OPEN.search(sentence):
        before, clause = last_clause(sentence[: match.start()])
        matter = context.named(clause, before)
        if match["unknown"] or re.match("(?:understanding|explaining) ", matter):
            yield about(matter)
        if not match["unknown"] or re.search("open|elusive|unsolved|explored", match["unknown"]):
            yield how_to(matter)
    if OF_UNKNOWN_ORIGIN.search(sentence) and not context.position and (topic := context.topic_of(sentence)):
        yield f"what is the origin of {topic.name}"


def asked(sentence: str, context: Context) -> Readings:
    """As in "Why do stars spin?" and "we ask whether stars spin"."""
    if sentence.endswith("?"):
        question = context.named(sentence[:-1].split(": ")[-1])
        if DIRECT.match(question):
            yield question
    elif (match := IS_ASKED.search(sentence)) and not IS_OPEN.search(sentence):
        start = match.start() + len(re.sub(rf"\b{WH}$", "", match[0]))
        yield about(context.named(first_clause(sentence[start:])))


def conjectures(sentence: str, context: Context) -> Readings:
    """As in "it has been suggested that stars spin" and "stars are conjectured to spin"."""
    if SETTLED.search(sentence):
        return
    if match := CONJECTURE.search(sentence):
        claim = context.named(first_clause(sentence[match.end() :]))
        if has_verb(claim) and not re.match(rf"{ADVERBIAL}|(?:that|{AUXILIARY}) ", claim):
            yield inverted(claim) or f"is it true that {claim}"
    elif match := CONJECTURED_TO.search(sentence):
        subject = context.named(last_clause(sentence[: match.start()])[1])
        verb, _, rest = context.spelt_out(first_clause(sentence[match.end() :])).partition(" ")
        be, do = ("are", "do") if match[0].startswith((" are", " have")) else ("is", "does")
        if not HAS_VERB.search(subject) and not re.search(r"\b(?:that|and)$", subject):
            yield f"{be} {subject} {rest}" if verb == "be" else f"{do} {subject} {verb} {rest}"


def named_puzzle(sentence: str, context: Context) -> str | None:
    """As in "the proton radius puzzle". Its name says what it is about, whatever the title."""
    match = NAMED_PUZZLE.search(context.spelt_out(sentence))
    if not match or SETTLED.search(sentence):
        return None
    name, kind = match[1].strip(), match[2]
    is_name = len(specific_stems(name)) >= 2 or (kind != "problem" and name[0].isupper())
    if not is_name or FUNCTION_WORDS.intersection(name.split()) or NO_NAME.search(name):
        return None
    if kind == "conjecture":
        return f"Does the {name} conjecture hold?"
    if kind == "problem":
        is_open = re.search(markers.NAMED_PROBLEM, sentence.lower()) and name.split()[-1].lower() not in FEATS
        return f"How can the {name} problem be solved?" if is_open else None
    is_open = re.search(r"solv|solution|expla|light on|origin|address", sentence)
    return f"How can the {name} {kind} be resolved?" if is_open else None


def discrepancies(sentence: str, context: Context) -> Readings:
    if match := re.search(markers.DISCREPANCY, sentence):
        gap = context.named(first_clause(sentence[match.start() :]))
        gap = re.sub(rf" (?:{AUXILIARY}|has|have|remains?|persists?|exists?)\b.*", "", gap)
        if (
            " and " in gap
            and re.search(markers.THEORY_OR_EVIDENCE, gap)
            and not re.search(r"\b(?:that|which|when|because)\b", gap)
        ):
            yield f"what explains the {gap}"


def reworded(sentence: str, context: Context, is_defused: bool) -> str | None:
    """The first reading that stands alone."""
    sentence = without_asides(sentence)
    readers = [unknowns, asked, conjectures] + ([] if is_defused else [discrepancies])
    for reading in (reading for reader in readers for reading in reader(sentence, context)):
        if reading and is_one_clause(reading):
            # The frame's words name no subject, and its "we" points at no author.
            rest = FRAME.sub("", reading)
            if standing := standing_alone(rest, context):
                question = reading.removesuffix(rest) + standing
                return f"{question[0].upper()}{question[1:]}?"
    return named_puzzle(sentence, context)


def quoted(sentence: str, context: Context, source: str) -> str | None:
    claim = context.spelt_out(sentence).removesuffix(".")
    if ", " in claim or not claim[:1].isupper() or standing_alone(claim, context) != claim:
        return None
    return QUOTING_FRAMES[source].format(claim)
