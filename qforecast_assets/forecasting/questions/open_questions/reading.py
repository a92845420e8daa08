"""The question that a sentence states."""

import re
from collections.abc import Iterator

from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.inversion import AUXILIARY, WH, direct
from qforecast_assets.forecasting.questions.open_questions.markers import DEGREE, HARD, UNKNOWN
from qforecast_assets.forecasting.questions.open_questions.naming import Paper
from qforecast_assets.forecasting.questions.open_questions.standing import stands_alone
from qforecast_assets.forecasting.questions.open_questions.words import ASKABLE, GERUNDS, PROCESSES

BE = r"(?:is|are|remains?|(?:has|have)(?: long| so far)?(?: been| remained)?|poses?)"
IS_UNKNOWN = re.compile(rf",? {DEGREE}{BE} {DEGREE}(?:(?P<unknown>{UNKNOWN})|{HARD})\b(?!-)")
INTRODUCES = re.compile(
    rf"\b(?:[Ii]t {DEGREE}{BE} {DEGREE}(?:{UNKNOWN}|open),?(?: as to)?(?= {WH} )"
    rf"|(?i:{markers.LITTLE_IS_KNOWN}) (?:about|on|regarding|of)"
    rf"|(?i:{markers.OPEN_QUESTION})(?: (?:in|of|for)(?: [\w-]+){{1,4}})? (?:is|remains|concerns)(?: that of| as to)?) "
)
BOUNDARY = re.compile(
    r"[;:] (?:however, )?|,? (?:but|yet|although|though|while|whereas|because|since) |, (?:and|so|however,) "
    r"| and (?=(?:their|its|yet) )"
)
LEAD_IN = re.compile(
    r"(?:although|though|while|whereas|despite|in spite of|due to|because|since|given|after|as|with)\b.*, ", re.I
)
ASIDE = re.compile(
    r",? (?:because|due to|owing to|despite|since|although|though|but|given|especially|particularly|as(?! an? )"
    r"|and (?:thus|therefore|hence|we))\b.*|[;:].*|, (?!and |or |[\w-]+(?: [\w-]+)?,? (?:and|or) ).*| ?(?:--|[—–] ).*|\.$"
)
HEAD = re.compile(
    r"the ((?:[\w-]+,? ){1,5}?)(?:of|for|between|behind|underlying|responsible|that|by which|[a-z]+ing the) "
)
HAS_VERB = re.compile(rf"\b(?:{AUXILIARY}|has|have|which|whose|remains?)\b")
UNKNOWN_ORIGIN = re.compile(
    r"\b(?:of|with)(?: an?)? (?:still |yet |as yet )?(?:unknown|uncertain|mysterious) (?:physical )?(origin|nature)|\bwhose (?:physical )?(origin|nature)s? (?:is|are|remains?)"
)


def last_clause(text: str) -> str:
    clause = BOUNDARY.split(text)[-1]
    if lead_in := LEAD_IN.match(text):
        clause = min(clause, text[lead_in.end() :], key=len)
    return re.sub(
        r"^(?:(?:however|yet|so far|to date|currently|still|thus|therefore),? )+|, however$", "", clause, flags=re.I
    )


def about(matter: str) -> str | None:
    """A question about something that is said to be unknown."""
    matter = re.sub(
        rf"^(?:the (?:question|problem|issue) (?:of |as to )?|understanding |exactly )(?={WH} |the )", "", matter
    )
    if re.match(rf"{WH} ", matter):
        return direct(matter)
    if HAS_VERB.search(matter.replace("by which", "")):
        return None
    if head := HEAD.match(matter):
        words = head[1].split()
        if words[-1] in ASKABLE:
            is_plural = "and" in words or (re.search(r"[^siu]s$", words[-1]) and words[-1] != "physics")
            return f"what {'are' if is_plural else 'is'} {matter}"
        if words[-1] in PROCESSES:
            return f"what governs {matter}"
        if words[-1] == "part":
            return f"what is {matter}"
    return None


def how_to(task: str) -> str | None:
    if task.startswith("how to "):
        return direct(task)
    match = re.fullmatch(r"(?:([a-z]+ly) )?([a-z]+ing) (?!of |and |or |in |for )(.+)", task)
    if match and match[2] in GERUNDS and not HAS_VERB.search(task):
        return " ".join(filter(None, ["how can we", match[1], GERUNDS[match[2]], match[3]]))
    return None


def readings(sentence: str, position: int, paper: Paper) -> Iterator[str | None]:
    def named(text: str) -> str:
        return paper.named(paper.in_lower_case(text), position)

    if match := INTRODUCES.search(sentence):
        yield about(named(ASIDE.sub("", sentence[match.end() :])))
    elif match := IS_UNKNOWN.search(sentence):
        matter = named(last_clause(sentence[: match.start()]))
        if match["unknown"]:
            yield about(matter)
        yield how_to(matter)
    if (match := UNKNOWN_ORIGIN.search(sentence)) and position == 0 and paper.topic:
        yield f"what is the {match[1] or match[2]} of {paper.topic[0]}"
    if match := re.search(r"\b(?:[Ww]e|is|been) (?:\w+ )?conjectured? that ", sentence):
        yield f"is it true that {named(ASIDE.sub('', sentence[match.end() :]))}"
    if match := re.search(markers.DISCREPANCY, sentence):
        yield f"what explains the {named(ASIDE.sub('', sentence[match.start() :]))}"
    if re.search(markers.AT_ODDS, sentence):
        yield f"how can this be explained: '{paper.spelt_out(sentence).removesuffix('.')}'"


def question_in(sentence: str, position: int, paper: Paper) -> str | None:
    for question in readings(sentence, position, paper):
        if question and stands_alone(re.sub(r"^how can this be explained: |^is it true|can we ", "", question), paper):
            return f"{question[0].upper()}{question[1:]}?"
    return None
