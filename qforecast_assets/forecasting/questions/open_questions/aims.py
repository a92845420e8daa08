"""Readers for sentences that state a question by way of an aim, a proposal or something not yet done."""

import re

from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.clauses import first_clause, last_clause
from qforecast_assets.forecasting.questions.open_questions.inversion import ADVERBIAL
from qforecast_assets.forecasting.questions.open_questions.markers import DEGREE
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.reading import Readings, asked, conjectures
from qforecast_assets.forecasting.questions.open_questions.wording import (
    HAS_VERB,
    about,
    action_of,
    how_to,
    whether_possible,
)
from qforecast_assets.forecasting.questions.open_questions.words import specific_stems

POSSIBILITY = re.compile(f"{markers.POSSIBILITY} ")
TAKES_UP = re.compile(f"{markers.TAKES_UP} ")
SEEKS_ORIGIN = re.compile(markers.SEEKS_ORIGIN, re.IGNORECASE)
STRUGGLES = re.compile(rf" {DEGREE}{markers.STRUGGLES} ")
PROPOSED_AS = re.compile(rf" {markers.PROPOSED_AS} ")
UNDONE = re.compile(rf" {markers.UNDONE}(?=[.,;]| (?:yet|so far|before|to date|because|due|despite)\b)")
NEEDS_UNDERSTANDING = re.compile(
    r"Understanding (.+?) (?:is (?:[a-z]+ly )?(?:crucial|essential|critical|key|important|vital|fundamental|central)"
    r"|is (?:one|of|an? [a-z]+ (?:step|goal))|requires)\b"
)
# The authors' method, or the verb of a sentence that "understanding" began.
AFTER_THE_MATTER = re.compile(r",| (?:is|are|has|will|can|requires|using|by|through|via|with|from|based|we|and the) ")
NO_SUBJECT = re.compile(rf"^(?:{ADVERBIAL}|even )|\b(?:that|and$|show|found)\b|,")
# "Many models have been proposed to explain it" names none of them.
UNNAMED = re.compile(
    r"^(?:many|several|various|numerous|different|multiple|some|two|a \w+ of) |(?:method|model|approach|technique)e?s?$"
)
# A tool, too, is "proposed to" do something, but that states no hypothesis.
HYPOTHESIS = re.compile("(?:be|explain|account|play|cause|drive|trigger|form|arise|originate|occur|produce|host) ")


def pursued(sentence: str, context: Context) -> Readings:
    """As in "we explore the possibility of dating ice" and "we study the origin of surges"."""
    if match := POSSIBILITY.search(sentence):
        goal = context.named(first_clause(sentence[match.end() :]))
        if action := action_of(f"to {goal}" if match[0].endswith(" to ") else goal):
            yield f"is it possible to {action}"
        elif match[0].endswith(" of "):
            yield whether_possible(goal)
    elif (match := TAKES_UP.search(sentence)) and context.position <= 1:
        # "The problem of the production of ice" may be how it comes about, and not how to produce it.
        goal = context.named(first_clause(sentence[match.end() :]))
        if not re.match(r"(?:[\w-]+ ){0,3}production ", goal):
            yield how_to(goal)
    elif match := SEEKS_ORIGIN.search(sentence):
        matter = first_clause(sentence[match.start(1) :])
        yield about(context.named(AFTER_THE_MATTER.split(matter)[0], sentence[: match.start()]))


def in_the_passive(sentence: str, context: Context) -> Readings:
    """As in "The possibility of dating ice is discussed", which is read as its authors could have put it."""
    if match := re.match(markers.IN_THE_PASSIVE, sentence, re.IGNORECASE):
        for reader in (pursued, asked, conjectures):
            yield from reader(f"We study the {match[1]}.", context)


def understanding(sentence: str, context: Context) -> Readings:
    """As in "Understanding how glaciers surge is crucial"."""
    if match := NEEDS_UNDERSTANDING.match(sentence):
        yield about(context.named(match[1]))


def subject_before(sentence: str, verb: re.Match[str], context: Context) -> str | None:
    """None unless it is a name for something, with no clause in it."""
    before, clause = last_clause(sentence[: verb.start()])
    subject = context.named(clause, before)
    has_clause = HAS_VERB.search(subject) or NO_SUBJECT.search(subject)
    return subject if specific_stems(subject) and not has_clause else None


def shortcomings(sentence: str, context: Context) -> Readings:
    """As in "ice models still fail to reproduce surges"."""
    if (match := STRUGGLES.search(sentence)) and (subject := subject_before(sentence, match, context)):
        subject = re.sub("^(?:most |many )?(?:existing|current) ", "", subject)
        goal = re.sub(r" (?:because|due to) .*", "", context.spelt_out(first_clause(sentence[match.end() :])))
        if " " in subject:
            yield f"why {'does' if match[1].endswith('s') else 'do'} {subject} {match[1].removesuffix('s')} to {goal}"


def undone(sentence: str, context: Context) -> Readings:
    """As in "surges of polar glaciers have not yet been observed"."""
    if (match := UNDONE.search(sentence)) and (subject := subject_before(sentence, match, context)):
        yield f"can {subject} be {match[1]}"


def proposals(sentence: str, context: Context) -> Readings:
    """As in "meltwater has been proposed as the trigger of surges"."""
    if not (match := PROPOSED_AS.search(sentence)) or not (subject := subject_before(sentence, match, context)):
        return
    if UNNAMED.search(subject):
        return
    role = context.spelt_out(first_clause(sentence[match.end() :]))
    role = re.sub(r"\b(?:possible|potential|promising|plausible) (?=[^aeiou])", "", role)
    if match[0].endswith(" as "):
        yield f"could {subject} be {role}"
    elif HYPOTHESIS.match(role):
        yield f"could {subject} {role}"
