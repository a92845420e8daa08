"""The question that a sentence states."""

import re
from collections.abc import Iterator

from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.clauses import first_clause, is_one_clause, last_clause
from qforecast_assets.forecasting.questions.open_questions.inversion import AUXILIARY, WH, inverted
from qforecast_assets.forecasting.questions.open_questions.markers import BE, DEGREE, HARD, OPEN_QUESTION, UNKNOWN
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.standing import standing_alone
from qforecast_assets.forecasting.questions.open_questions.wording import about, how_to
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS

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
    r"|given|even|among|after|[a-z]+ly)\b)"
)
OF_UNKNOWN_ORIGIN = re.compile(
    rf"\b(?:of|with) (?:an? )?{DEGREE}{markers.UNKNOWN_ORIGIN}"
    rf"|\bwhose (?:physical )?(?:origin|nature|source|progenitor)s? {DEGREE}{BE} {DEGREE}{UNKNOWN}"
)
DIRECT = re.compile(rf"(?:{WH}(?: [\w-]+){{0,3}} )?(?:{AUXILIARY}|do|does) |what [a-z]+s ")
CONJECTURED = re.compile(r"\bconjecture[ds]? that (?=.+ (?:is|are|can|ha(?:s|ve)|should|[a-z]+s) )")
NAMED_PUZZLE = re.compile(r"\bthe ((?:[\w'/-]+ ){1,4})(puzzle|paradox|conjecture)\b(?! (?:of|that|by|about|for|on)\b)")
UNNAMING = re.compile(r"\b(?:\w+ed|\w+ing|recent|famous|apparent|original|main|known|old|following|general|present)\b")
# A conflict is a question of research when it sets theory against evidence.
THEORY_OR_EVIDENCE = re.compile(r"observ|measure|predict|theor|experiment|simulat|standard")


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
        start = match.start() + re.search(rf"\b{WH}$", match[0]).start()  # type: ignore[union-attr]
        yield about(context.named(first_clause(sentence[start:])))


def conjectures(sentence: str, context: Context) -> Readings:
    if (match := CONJECTURED.search(sentence)) and not re.search(r"\b(?:dis)?prov(?:e|ed|en|ing)\b|proof", sentence):
        claim = context.named(first_clause(sentence[match.end() :]))
        if not re.match(r"(?:at|in|for|if|when|under|as|by) ", claim):
            yield inverted(claim) or f"is it true that {claim}"


def named_puzzles(sentence: str, context: Context) -> Readings:
    """As in "the proton radius puzzle"."""
    match = NAMED_PUZZLE.search(context.spelt_out(sentence))
    if not match or FUNCTION_WORDS.intersection(match[1].split()) or UNNAMING.search(match[1]):
        return
    if match[2] == "conjecture":
        yield f"does {match[0]} hold"
    elif re.search(r"solv|solution|expla|light on|origin|address", sentence):
        yield f"how can {match[0]} be resolved"


def discrepancies(sentence: str, context: Context) -> Readings:
    if match := re.search(markers.DISCREPANCY, sentence):
        gap = context.named(first_clause(sentence[match.start() :]))
        gap = re.sub(rf" (?:{AUXILIARY}|has|have|remains?|persists?|exists?)\b.*", "", gap)
        if " and " in gap and THEORY_OR_EVIDENCE.search(gap) and not re.search(r"\b(?:that|which|when)\b", gap):
            yield f"what explains the {gap}"


def question_in(sentence: str, context: Context, is_quotable: bool, is_defused: bool) -> str | None:
    """The first reading that stands alone."""
    readers = [unknowns, asked, conjectures, named_puzzles] + ([] if is_defused else [discrepancies])
    for reader in readers:
        for reading in filter(None, reader(sentence, context)):
            opener = re.match(r"(?:how can we |can we tell )?", reading)[0]
            if is_one_clause(reading) and (rest := standing_alone(reading[len(opener) :], context)):
                question = opener + rest
                return f"{question[0].upper()}{question[1:]}?"
    claim = context.spelt_out(sentence).removesuffix(".")
    if is_quotable and not is_defused and THEORY_OR_EVIDENCE.search(claim) and ", " not in claim:
        if standing_alone(claim, context) == claim:
            return f'How can this be explained: "{claim}"?'
    return None
