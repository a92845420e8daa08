"""The question that one statement would put, if it is chosen to speak for its problem."""

import re

from qforecast_assets.forecasting.questions.open_questions.asking import FRAME, TASK
from qforecast_assets.forecasting.questions.open_questions.clauses import FINITE, JOINS_CLAUSES, is_one_clause
from qforecast_assets.forecasting.questions.open_questions.inversion import WH, has_verb, is_direct
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.puzzles import NO_NAME
from qforecast_assets.forecasting.questions.open_questions.self_contained import (
    ROLE_IN_NOTHING,
    is_whole,
    points_elsewhere,
    standing_alone,
)
from qforecast_assets.forecasting.questions.open_questions.wording import (
    HAS_VERB,
    about,
    action_of,
    how_to,
    how_to_improve,
)
from qforecast_assets.forecasting.questions.open_questions.words import (
    FEATS,
    FUNCTION_WORDS,
    GERUNDS,
    THIRD_PERSONS,
    VERBS,
    is_plural,
    specific_stems,
)
from qforecast_assets.forecasting.questions.problems.gaps import NAME_ENDS, Gap, Kind

LONGEST = 120
BY_WHICH = re.compile(r"the (?:[a-z]+ ){0,2}(?:mechanisms?|process(?:es)?|ways?) (?:by|through|in) which ")
SECOND_QUESTION = re.compile(rf" – .*|,? and {WH} (?=(?:the|it|they|their|its|this|these|is|are|do|does|did)\b).*")
IS_INVERTED = re.compile(r"(?!if )(?:\w+ ){0,3}?(?:is|are|can|could|do|does|did)\b|what \w+s ")
PROCESS_OF = re.compile("the (?:[a-z]+ )?process of (?![a-z]+ing )")
UNLISTED_VERB = re.compile(r"(how|why|whether|if) (?!to |many |much )(.+?) ([a-z]+[^\Wsiua]s) ((?:the|an?) .+)")
NAMED_THING = re.compile(r"the (?:[\w-]+ ){0,4}?([a-z]+) (?:of|between|for|in|involved|underlying) ")
FEAT = re.compile(r"(?:the |an? )?(?:[a-z-]+ ){0,2}[a-z]+(?:ion|ing|ment|ence|sis|ery|control) of ")
A_DIFFICULTY = re.compile(
    r"(?:\S+ ){0,3}(?:question|problem|issue|mystery|need|absence|presence|existence)s? (?:of|for)"
)
IS_A_PROCESS = re.compile(r"(?!equation|function|region|solution|environment|element)(?:\w+(?:ion|ment|ing)|spread)")
NUMBERED = re.compile(r"^\(?(?:\d|[a-d]|i+)\) (\w)")
# Not turned into a question, or asking only for a definition.
ILL_PUT = re.compile(
    r"whether |which one |why there |what (?:is|are) (?!the )(?![\w -]+(?:ed|of|for|ing)\b)"
    r"|how (?!(?:can|do|does|did|is|are|was|were|much|many) |(?!fully)\w+ly "
    r"|\w+(?<![^su]s)(?<!ce)(?<!ion) (?:is|are|do|does|can) (?!\w+ed|best))"
    # A verb too many, a subject that is its own object, or a describing word that was taken for a verb.
    r"|has .* is \w+$|does (?:there exists|a [aeio])|.* (?:effect|impact|potential)s? of (\S+ \S+) .* \1$"
    r"|how can we \w+ (?:mechanisms?|process(?:es)?) of"
)
IS_SOUGHT = re.compile(rf"(?:understanding|explaining|{WH}|the (?:\w+ )?(?:origin|nature|cause)s?) ")


def is_a_name(text: str) -> bool:
    """Such as "sensor drift", or "sensor drift in river gauges"."""
    name, *settings = (part.split() for part in re.split(" (?:in|for) ", text))
    words = [word for part in (name, *settings) for word in part]
    if not all(re.fullmatch(r"[\w-]+", word) and word not in FUNCTION_WORDS for word in words) or has_verb(text):
        return False
    return 1 < len(name) < 5 and len(settings) < 2 and not re.search("(?:ing|ly)$", name[0]) and name[-1] != "problem"


def unknown(text: str) -> str | None:
    if is_direct(text) and IS_INVERTED.match(text) and not ILL_PUT.match(text):
        return text
    if process := PROCESS_OF.match(text):
        return f"what governs {text[process.end() :]}"
    if way := BY_WHICH.match(text):
        text = f"how {text[way.end() :]}"
    return about(text) or how_to(text) or with_verb_guessed(text) or what_is(text)


def with_verb_guessed(clause: str) -> str | None:
    """In "how the shape of valleys steers the ice", a word in -s before an article is taken for the verb."""
    if not (match := UNLISTED_VERB.fullmatch(clause)) or re.search(rf"\b(?:{FINITE}|{JOINS_CLAUSES})\b", match[2]):
        return None
    verb = THIRD_PERSONS.get(match[3]) or re.sub("(?<=ss|sh|ch)es$|s$", "", re.sub("ies$", "y", match[3]))
    return f"{'' if match[1] in ('whether', 'if') else match[1]} does {match[2]} {verb} {match[4]}".strip()


def what_is(text: str) -> str | None:
    """For a thing with a full name, such as "the equation of state of dense matter"."""
    if not (match := NAMED_THING.match(text)) or HAS_VERB.search(text) or A_DIFFICULTY.match(text):
        return None
    if re.fullmatch(f"{NAME_ENDS}|excess|lack|diversity", head := match[1]):
        return f"what explains {text}"
    if IS_A_PROCESS.fullmatch(head):
        return f"what governs {text}"
    return f"what {'are' if is_plural(head) else 'is'} {text}"


def hard(text: str) -> str | None:
    if IS_SOUGHT.match(text) and (question := unknown(text)):
        return question
    if question := how_to(text) or (about(text) if text.startswith("the ") else how_to_improve(text)):
        return question
    if FEAT.match(text) and not HAS_VERB.search(text) and not A_DIFFICULTY.match(text):
        return f"how can we achieve {text}"
    return f"how can we meet the challenge of {text.removesuffix(' task')}" if is_a_name(text) else None


def costly(text: str) -> str | None:
    return (action := action_of(text)) and f"how can we {action} at less cost"


def trouble_named(text: str) -> str | None:
    first, *rest = text.split()
    is_name = first not in FUNCTION_WORDS and first not in VERBS and not (first in GERUNDS and rest) and len(rest) < 5
    if re.search("(?:[ai]ble|ous|ful|scale|ly| who|s [a-z]+ing)$", text):
        return None
    # A lone adjective is what is left of "dull and generic replies".
    if not is_name or HAS_VERB.search(text) or not (rest or re.search("(?:ion|ity|ing|ence|cy|[^s]s)$", first)):
        return None
    return f"the {text}" if re.search(r" of |gap$", text) else text


def trouble(text: str) -> str | None:
    if is_plural(text) and not re.search(" of |ias$", text):
        return burden(text)
    return (name := trouble_named(text)) and f"how can we overcome {name}"


def burden(text: str) -> str | None:
    """Models that "struggle with generalisation" lack it, so they cannot be said to cope with it."""
    verb = "cope with" if is_plural(text) else "meet the challenge of"
    return (name := trouble_named(text)) and f"how can we {verb} {name}"


def failing(text: str) -> str | None:
    action = action_of(text)
    return f"how can models {action}" if action else None


def unexplained(text: str) -> str | None:
    is_a_thing = text.startswith("the ") and len(specific_stems(text)) > 1 and not has_verb(text)
    return f"what explains {text}" if is_a_thing else None


def named(text: str) -> str | None:
    name, kind = text.rsplit(maxsplit=1)
    if NO_NAME.search(name) or not specific_stems(name) or name.split()[-1] in FEATS:
        return None
    if kind == "conjecture":
        return f"does the {text} hold"
    return f"how can the {text} be solved" if kind == "problem" else f"how can the {text} be resolved"


def conflict(text: str) -> str | None:
    return f"what explains {text}" if " and " in text else None


WORDINGS = {
    Kind.UNKNOWN: unknown,
    Kind.HARD: hard,
    Kind.COSTLY: costly,
    Kind.TROUBLE: trouble,
    Kind.BURDEN: burden,
    Kind.FAILING: failing,
    Kind.UNEXPLAINED: unexplained,
    Kind.NAMED: named,
    Kind.CONFLICT: conflict,
}


def question_for(gap: Gap, text: str) -> str | None:
    text = NUMBERED.sub(lambda number: number[1].lower(), SECOND_QUESTION.sub("", text))
    words = WORDINGS[gap.kind](text) if gap.kind in WORDINGS and text.strip() else None
    if (
        not words
        or len(words) > LONGEST
        or ILL_PUT.match(words)
        or ROLE_IN_NOTHING.match(words)
        or not is_one_clause(words)
    ):
        return None
    rest = FRAME.sub("", words)
    return f"{words[0].upper()}{words[1:]}?" if is_whole(rest) and not points_elsewhere(rest) else None


def stands_alone(gap: Gap, question: str, context: Context) -> bool:
    """By the strict rules that one paper's word needs."""
    words = question[0].lower() + question[1:-1]
    rest = FRAME.sub("", words)
    is_put_well = gap.kind in (Kind.UNKNOWN, Kind.HARD) and not words.startswith("how can we improve")
    return is_put_well and standing_alone(rest, context, is_task=bool(TASK.match(words))) == rest
