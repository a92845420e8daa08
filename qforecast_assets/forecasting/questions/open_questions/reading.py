"""The ways in which a sentence can state a question. Each reader offers its readings, the best first."""

import re
from collections.abc import Iterator

from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.clauses import first_clause, last_clause, with_setting_last
from qforecast_assets.forecasting.questions.open_questions.inversion import (
    ADVERBIAL,
    AUXILIARY,
    NEW_CLAUSE,
    WH,
    has_verb,
    inverted,
    is_direct,
)
from qforecast_assets.forecasting.questions.open_questions.markers import (
    BE,
    DEGREE,
    HARD,
    KEY_QUESTION,
    OPEN_QUESTION,
    RANK,
    UNKNOWN,
)
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.wording import (
    HAS_VERB,
    about,
    how_to,
    how_to_improve,
)
from qforecast_assets.forecasting.questions.open_questions.words import specific_stems

Readings = Iterator[str | None]

IN_A_FIELD = r"(?: (?:in|of|for)(?: [\w-]+){1,4})?"
UNKNOWN_FOLLOWS = re.compile(
    rf"\b(?:it {DEGREE}{BE} {DEGREE}(?:{UNKNOWN}|open),?(?: as to)?(?= {WH} )"
    rf"|{markers.LITTLE_IS_KNOWN} (?:about|on|regarding|of)|{markers.NOBODY_KNOWS}"
    rf"|{KEY_QUESTION}{IN_A_FIELD} (?:is|remains):?(?= {WH} )"
    rf"|(?:{KEY_QUESTION}|{OPEN_QUESTION}){IN_A_FIELD} is to (?:understand|determine|explain)"
    rf"|{OPEN_QUESTION}{IN_A_FIELD}(?: is| remains| concerns| of)(?: that of| as to)?(?! to )) ",
    re.IGNORECASE,
)
GOAL_FOLLOWS = re.compile(
    rf"\b(?:it {DEGREE}{BE} {DEGREE}(?:{HARD}|an? {OPEN_QUESTION})"
    rf"|(?:challenge|{OPEN_QUESTION}){IN_A_FIELD} (?:is|remains))"
    r" (?=(?:how )?to )",
    re.IGNORECASE,
)
IS_ASKED = re.compile(rf"\b(?:{markers.ASKS})\b", re.IGNORECASE)
# What follows the marker must not change its sense, as in "is not known to contain".
IS_OPEN = re.compile(
    rf",? {DEGREE}{BE} {DEGREE}(?:(?P<unknown>{UNKNOWN})|{HARD}|(?P<key>{RANK}{KEY_QUESTION}))"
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
CONJECTURE = re.compile(rf"(?:\b{markers.CONJECTURE}|{markers.THESIS}),? ", re.IGNORECASE)
CONJECTURED_TO = re.compile(rf" {markers.CONJECTURED_TO} ")
CONJECTURED_LINK = re.compile(markers.CONJECTURED_LINK)


def unknowns(sentence: str, context: Context) -> Readings:
    """As in "it is unclear how stars form" and "the origin of life is unknown"."""
    if match := UNKNOWN_FOLLOWS.search(sentence):
        yield about(context.named(first_clause(sentence[match.end() :]), sentence[: match.start()]))
    elif match := GOAL_FOLLOWS.search(sentence):
        yield how_to(context.named(first_clause(sentence[match.end() :]), sentence[: match.start()]))
    elif match := IS_OPEN.search(sentence):
        before, clause = last_clause(sentence[: match.start()])
        matter = context.named(with_setting_last(clause), before)
        # "The nature of X is a challenge" means that it is unknown, and "the mass of X is a challenge" does not.
        if match["unknown"] or re.match(r"(?:understanding|explaining|the (?:origin|nature) of) ", matter):
            yield about(matter)
        if not match["unknown"] or re.search("open|elusive|unsolved|explored", match["unknown"]):
            yield how_to(matter)
        if not match["unknown"] and not match["key"]:
            yield how_to_improve(matter)
    if not context.position and OF_UNKNOWN_ORIGIN.search(sentence) and (topic := context.topic_of(sentence)):
        yield f"what is the origin of {topic.name}"


def asked(sentence: str, context: Context) -> Readings:
    """As in "Why do stars spin?" and "we ask whether stars spin"."""
    if sentence.endswith("?"):
        question = context.named(sentence[:-1].split(": ")[-1])
        if is_direct(question):
            yield question
    elif (match := IS_ASKED.search(sentence)) and not IS_OPEN.search(sentence):
        start = match.start() + len(re.sub(rf"\b(?:{WH}|the extent to which)$", "", match[0]))
        yield about(context.named(first_clause(sentence[start:])))


def conjectures(sentence: str, context: Context) -> Readings:
    """As in "it has been suggested that stars spin" and "stars are conjectured to spin"."""
    if re.search(markers.SETTLED, sentence):
        return
    if match := CONJECTURE.search(sentence):
        is_uncut = first_clause(rest := sentence[match.end() :]) == rest.removesuffix(".")
        claim = context.named(with_setting_last(first_clause(rest)))
        if has_verb(claim) and not re.match(rf"{ADVERBIAL}|(?:that|{AUXILIARY}|[a-z]+s (?:the|an?)) ", claim):
            # "Should" would turn an expectation into a duty.
            yield inverted(claim.replace(" should ", " would "))
            # What follows "that" is a whole clause, even if its verb cannot be told.
            if is_uncut and not NEW_CLAUSE.search(claim) and not context.position:
                yield f"is it true that {claim}"
    elif match := CONJECTURED_LINK.search(sentence):
        link = context.spelt_out(first_clause(sentence[match.start(1) :]))
        if " and " in link and not has_verb(link):
            yield f"does the conjectured {link} hold"
    elif match := CONJECTURED_TO.search(sentence):
        subject = context.named(last_clause(sentence[: match.start()])[1])
        verb, _, rest = context.spelt_out(first_clause(sentence[match.end() :])).partition(" ")
        be, do = ("are", "do") if match[0].startswith((" are", " have")) else ("is", "does")
        if not HAS_VERB.search(subject) and not re.search(r"\b(?:that|and)$", subject):
            yield f"{be} {subject} {rest}" if verb == "be" else f"{do} {subject} {verb} {rest}"


def discrepancies(sentence: str, context: Context) -> Readings:
    """As in "there is a discrepancy between theory and the masses of stars"."""
    if match := re.search(markers.DISCREPANCY, sentence):
        clause = context.named(first_clause(sentence[match.start() :]))
        gap = re.sub(rf" (?:{AUXILIARY}|has|have|remains?|persists?|exists?)\b.*", "", clause)
        # A sentence's subject is followed by a verb, and if none was cut off it is still there.
        if gap == clause and re.fullmatch(
            r"(?:[Tt]he|[Aa]n?) (?:[\w-]+ ){0,2}|", last_clause(sentence[: match.start()])[1]
        ):
            return
        has_two_sides = re.search(r" and .*\w$", gap) and not re.search(r"\b(?:that|which|when|because|as)\b", gap)
        if has_two_sides and re.search(markers.THEORY_OR_EVIDENCE, gap) and len(specific_stems(gap)) > 4:
            yield f"what explains the {gap}"
