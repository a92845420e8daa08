"""The ways in which a sentence states a gap, and the words in it that say what is open."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from qforecast_assets.forecasting.questions.open_questions import markers, reading
from qforecast_assets.forecasting.questions.open_questions.clauses import first_clause, last_clause, with_setting_last
from qforecast_assets.forecasting.questions.open_questions.markers import BE, DEGREE, RANK, UNKNOWN
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS


class Kind(StrEnum):
    UNKNOWN = "unknown"  # "The origin of life is unknown."
    HARD = "hard"  # "Cooling molecules is hard."
    TROUBLE = "trouble"  # "Parsers suffer from error propagation."
    BURDEN = "burden"  # "Parsing is hard because of long sentences."
    FAILING = "failing"  # "Parsers struggle to handle ellipsis."
    COSTLY = "costly"  # "Labelling speech is expensive."
    UNEXPLAINED = "unexplained"  # "Models fail to explain the faint young Sun."
    NAMED = "named"  # "... the final parsec problem."
    CONFLICT = "conflict"  # "There is a tension between ..."
    LOOSE = "loose"  # It has a marker, and no rule can tell what that refers to.


@dataclass(frozen=True)
class Gap:
    kind: Kind
    matter: str
    # What the sentence says before the matter, to which its pronouns may point.
    before: str = ""


ILLS = r"(?:problems?|issues?|challenges?|limitations?|obstacles?|bottlenecks?|difficult(?:y|ies)|drawbacks?)"
AFFLICTED = (
    r"(?:suffer(?:s|ed|ing)?(?: [a-z]+ly)? from|prone to|(?:plagued|hampered|hindered|impeded|limited) by"
    r"|(?:fac\w+|ha(?:s|ve)|causes?|leads? to|is|introduces?) the (?:[a-z-]+ )?(?:problem|issue) of)"
)
# What follows these is to be coped with, and need not be bad in itself.
BESET = (
    r"(?:(?:vulnerable|susceptible) to|struggles? with|challenged by"
    r"|(?:challeng\w+|difficult|hard)(?: task| problem)?,?(?: [a-z]+ly)? (?:due to|because of|owing to))"
)
SHORTAGE = r"(?:lack|scarcity|shortage|paucity|dearth) of"
FAILS = (
    r"(?:struggles?|fails?|(?:is|are)(?: still| often)? (?:unable|not able)|lacks? the (?:cap)?ability) to"
    r"|ha(?:s|ve) difficult(?:y|ies)(?: in)?"
)
TENDS = r"(?:tends?|known|shown|found) to (?:generate|produce|exhibit|amplify|exploit)|mitigat(?:e|es|ing)"
BIASED = r"(?:encod|exhibit|contain|amplif|reflect|captur|perpetuat|propagat|inherit|reduc|remov)[a-z]*"
NAME_ENDS = (
    r"(?:problem|puzzle|paradox|conjecture|tension|anomaly|discrepancy|controversy|crisis|conundrum|catastrophe)"
)
AT_ODDS = r"(?:discrepanc(?:y|ies)|tensions?|disagreement|inconsistency|conflict) between"
SOUGHT = (
    r"(?:light on|clues? (?:to|about|on)|insights? (?:into|on)|to (?:understand|unveil|unravel|elucidate)(?:ing)?"
    r"|our (?:[a-z]+ )?understanding of|debate (?:on|about|over)|(?:question|mystery|puzzle|problem) of)"
)
UNEXPLAINED = (
    r"(?:(?:proposed|suggested|invoked|put forward|difficult|hard|challenging|fails?|unable|struggles?) to|cannot)"
    r" (?:[a-z]+ly )?(?:explain|account for|reproduce)"
)
DOES_BADLY = (
    r"(?:performs? (?:[a-z]+ly )?(?:poorly|badly|worse)|(?:do|does) not (?:perform|work) well"
    r"|underperforms?|falls? short|(?:degrades?|drops?|deteriorates?)(?: [a-z]+ly)?)"
)
SCARCE = (
    r"(?:scarce|unavailable|not (?:always |readily |often )?available|(?:hard|difficult|expensive|costly) to obtain)"
)
COSTLY = r"(?:expensive|costly|time[- ]consuming|labou?r[- ]intensive|laborious|prohibitive)"
# These say that the field is at a loss, wherever in an abstract they stand.
AT_A_LOSS = (
    rf"{markers.OPEN_QUESTION}|myster(?:y|ies|ious)|enigma(?:tic)?|puzzles?|controvers(?:y|ies|ial)|debated?"
    r"|long[- ]?standing|poorly (?:understood|known)|unexplained|still (?:unknown|unclear|uncertain)"
)
# Any of these makes a sentence a statement, although it cannot word a question.
UNSETTLED = (
    rf"{UNKNOWN}|{AT_A_LOSS}|puzzling"
    r"|challeng(?:e|es|ing)|difficult(?:y|ies)?|hard to|obstacles?|bottlenecks?|hinder\w*|hamper\w*|lacks?|lacking"
    r"|tensions? with|at odds|discrepan\w+|disagree\w*|conflicting|no consensus|yet to be"
    r"|cannot be explained|(?:major|key|main|serious|severe|open|known) (?:problems?|issues?|questions?|concerns?)"
    rf"|fails?|struggles?|suffers?|poorly|vulnerab\w+|brittle|biases|{SCARCE}|{COSTLY}"
    r"|^(?:however|unfortunately|yet|despite|nevertheless)\b.*\b"
    r"(?:not|no|only|still|limited|poor|requires?|rel(?:y|ies))"
)
# Over lower case. A sentence that has none of these is not read.
ANY_MARKER = [
    markers.IS_OPEN,
    f"{markers.LITTLE_IS_KNOWN}|{markers.UNKNOWN_ORIGIN}|{markers.NOBODY_KNOWS}|{markers.KEY_QUESTION}",
    f"{AFFLICTED}|{BESET}|{SHORTAGE}|{FAILS}|{TENDS}|{DOES_BADLY}|bias",
    f"{NAME_ENDS}|{AT_ODDS}|{SOUGHT}|{UNEXPLAINED}|^understanding",
    UNSETTLED,
]

TROUBLE_FOLLOWS = re.compile(rf"\b(?:{AFFLICTED}|{TENDS}|(?P<beset>{BESET})) |\b(?={SHORTAGE} )")
# What comes before the trouble's own name, and what ends it.
TROUBLE_BEGINS = re.compile(
    rf"^(?:(?:the|an?|its|their|both|severe|serious|significant|inherent|notorious|well-known|so-called|potential) )*"
    rf"(?:{ILLS}(?: of| such as| like|,? (?:called|known as|namely|including)) (?:the )?)?"
)
TROUBLE_ENDS = re.compile(
    r"[,;:.(]| (?:and|or|as|when|which|that|where|while|because|due|since|caused|in|for|during|on|at|with|by|from|to"
    r"|such"
    r"|than|is|are|has|have|makes?|hinders?|limits?|poses?|can|may|especially"
    r"|if|[a-z]+ing (?:the|an?|it))\b"
)
FAILING = re.compile(rf",? {DEGREE}(?:(?:usually|typically|may|can|do|tend to) )?(?:{FAILS}) ")
NAMED = re.compile(
    r"""\b[Tt]he (?:(?:so-called|well-known|famous|notorious|long-?standing|classic(?:al)?|infamous) )*"""
    rf"""["'`“‘]*((?:[\w'/$^{{}}\\-]+ ){{0,3}}?[\w/$^{{}}\\-]+)["'”’]* ({NAME_ENDS})\b"""
    r"(?! (?:of|that|by|about|between|is (?:to|that)|as)\b)"
)
# "Surface tension" and "the two-body problem" are no open problems.
ALWAYS_AT_ISSUE = {"puzzle", "paradox", "conjecture", "controversy", "conundrum"}
IS_AN_EXERCISE = re.compile(r"numeric|analytic|algorithm|\bcodes?\b|equations|iterat|solver|formulat")
IS_AT_ISSUE = re.compile(
    r"solv|solution|alleviat|mitigat|expla[in]+|light on|suffer|overcom|address|known as|so-called|long-?standing"
)
CONFLICT = re.compile(rf"\b{AT_ODDS} ")
# Over lower case, which is four times as quick as ignoring case.
IS_UNSETTLED = re.compile(rf"\b(?:{UNSETTLED})\b")
# "One of the great mysteries of astronomy is the origin of ...".
RIDDLE_FIRST = re.compile(
    rf"\b(?:{markers.OPEN_QUESTION}|{markers.KEY_QUESTION}|myster(?:y|ies)|puzzles?|{RANK}challenges?)"
    r"(?: (?:in|of|for)(?: [\w'-]+){1,5}?)? (?:is|remains|concerns):? (?=the |how |whether |why |what |[a-z]+ing )"
)
IS_SOUGHT = re.compile(rf"\b{SOUGHT} (?=how |why |whether |the (?:[a-z]+ )?(?:origin|nature|cause|mechanism)s? )")
IS_A_GOAL = re.compile(
    r"Understanding (.+?),? (?:is|remains|represents|has been) (?:an? |one |key|cr|essential|fundam|central)"
)
IS_UNEXPLAINED = re.compile(rf"\b{UNEXPLAINED} ")
WHOSE = re.compile(r"(?:.*,? whose (.+)|.*, the (.+) of which)$")
BADLY = re.compile(rf"\b{DOES_BADLY} (?=(?:on|in|for) )")
BIAS = re.compile(
    rf"\b{BIASED} (?:[\w-]+,? ){{0,2}}?"
    r"(?!(?:the|an?|such|these|this|and|of|[a-z]+(?:ed|ful|ic|it)) )([a-z]+ bias)(?:es)?\b"
)
IS_SCARCE = re.compile(rf",? {BE} {DEGREE}(?:usually |typically )?{SCARCE}")
IS_COSTLY = re.compile(rf",? (?:{BE}|can be) {DEGREE}(?:usually |typically |both |too |an? )?{COSTLY}")
LEAD_IN = re.compile(
    r"(?i)^(?:(?:al|even )?though|while|whereas|since|because|as|but|and|even|for (?:instance|example),?) (?=the |how )"
    r"|^(?:after|despite|in spite of|from|at present|to date|up to now|until now|in|due to)\b.*?"
    r" (?=(?:the|their|its) (?:[a-z]+ )?(?:origin|nature|mechanism|source|progenitor)s?\b)"
    r"|^(?:[\w-]+ ){0,8}[\w-]+, (?=the |how |their |its )"
    r"|^(?:(?:al|even )?though|while|whereas|since|because|but) "
)
FIRST_SUBJECT = re.compile(r"(.+?),? (?:is|are|constitutes?|has|have|whose|of (?:yet |still )?unknown|with)\b")


def subject_of(kind: Kind, start: str) -> Gap:
    """From a sentence as far as its verb."""
    if whose := WHOSE.match(start):
        return Gap(kind, f"their {whose[1] or whose[2]}", start[: whose.start(whose.lastindex or 1)])
    before, clause = last_clause(start)
    return Gap(kind, LEAD_IN.sub("", with_setting_last(clause)), before)


def sought(sentence: str) -> Gap | None:
    if match := IS_A_GOAL.match(sentence):
        return Gap(Kind.UNKNOWN, match[1])
    if match := IS_UNEXPLAINED.search(sentence):
        return Gap(Kind.UNEXPLAINED, first_clause(sentence[match.end() :]), sentence[: match.start()])
    if match := IS_SOUGHT.search(sentence):
        return Gap(Kind.UNKNOWN, first_clause(sentence[match.end() :]), sentence[: match.start()])
    return None


def unknown(sentence: str) -> Gap | None:
    if match := reading.UNKNOWN_FOLLOWS.search(sentence):
        return Gap(Kind.UNKNOWN, first_clause(sentence[match.end() :]), sentence[: match.start()])
    if (match := reading.IS_OPEN.search(sentence)) and match["unknown"]:
        return subject_of(Kind.UNKNOWN, sentence[: match.start()])
    if (match := reading.OF_UNKNOWN_ORIGIN.search(sentence)) and (subject := FIRST_SUBJECT.match(sentence)):
        return Gap(Kind.UNKNOWN, "their origin", f"{subject[1]} are ")
    if sentence.endswith("?"):
        return Gap(Kind.UNKNOWN, sentence[:-1].split(": ")[-1])
    return None


def named(sentence: str) -> Gap | None:
    if IS_AN_EXERCISE.search(sentence):
        return None
    for match in NAMED.finditer(sentence):
        words = match[1].lower().split()
        is_name = not FUNCTION_WORDS.intersection([words[0], words[-1]]) or words[0] == "too"
        if is_name and (match[2] in ALWAYS_AT_ISSUE or IS_AT_ISSUE.search(sentence)) and "the" not in words:
            return Gap(Kind.NAMED, f"{match[1]} {match[2]}", sentence[: match.start()])
    return None


def trouble(sentence: str) -> Gap | None:
    if match := BIAS.search(sentence):
        return Gap(Kind.TROUBLE, match[1])
    if match := IS_SCARCE.search(sentence):
        scarce = subject_of(Kind.TROUBLE, sentence[: match.start()])
        return Gap(Kind.TROUBLE, f"lack of {scarce.matter[:1].lower()}{scarce.matter[1:]}", scarce.before)
    if not (match := TROUBLE_FOLLOWS.search(sentence)):
        return None
    name = TROUBLE_ENDS.split(TROUBLE_BEGINS.sub("", sentence[match.end() :]), maxsplit=1)[0].strip("\"'`“”‘’ ")
    kind = Kind.BURDEN if match["beset"] and not re.match(SHORTAGE, name) else Kind.TROUBLE
    if called := re.fullmatch(r"(.+) (?:problem|issue)s?", name):
        kind, name = Kind.NAMED, f"{called[1]} problem"
    return Gap(kind, name, sentence[: match.start()])


def failing(sentence: str) -> Gap | None:
    if match := BADLY.search(sentence):
        return Gap(Kind.FAILING, f"to perform well {first_clause(sentence[match.end() :])}", sentence[: match.start()])
    if not (match := FAILING.search(sentence)):
        return None
    return Gap(Kind.FAILING, f"to {first_clause(sentence[match.end() :])}", sentence[: match.start()])


def hard(sentence: str) -> Gap | None:
    if match := reading.GOAL_FOLLOWS.search(sentence) or RIDDLE_FIRST.search(sentence):
        return Gap(Kind.HARD, first_clause(sentence[match.end() :]), sentence[: match.start()])
    if match := reading.IS_OPEN.search(sentence):
        return subject_of(Kind.HARD, sentence[: match.start()])
    if match := IS_COSTLY.search(sentence):
        return subject_of(Kind.COSTLY, sentence[: match.start()])
    return None


def conflict(sentence: str) -> Gap | None:
    if not (match := CONFLICT.search(sentence)):
        return None
    sides = re.sub(r" (?:is|are|has|have|can|may|could|remains?|persists?)\b.*", "", sentence[match.start() :])
    return Gap(Kind.CONFLICT, f"the {first_clause(sides)}", sentence[: match.start()])


def loose(sentence: str) -> Gap | None:
    return Gap(Kind.LOOSE, sentence.removesuffix(".")) if IS_UNSETTLED.search(sentence.lower()) else None


# The first that reads a sentence has it. A cause says more than that something is hard.
READERS: list[Callable[[str], Gap | None]] = [
    unknown,
    named,
    sought,
    trouble,
    failing,
    hard,
    conflict,
    loose,
]


def gap_in(sentence: str) -> Gap | None:
    return next((gap for reader in READERS if (gap := reader(sentence)) and gap.matter), None)
