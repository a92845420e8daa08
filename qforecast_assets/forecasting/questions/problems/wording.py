"""The question that one statement would put, if it is chosen to speak for its problem."""

import re

from qforecast_assets.forecasting.questions.open_questions.asking import FRAME, TASK
from qforecast_assets.forecasting.questions.open_questions.clauses import is_one_clause
from qforecast_assets.forecasting.questions.open_questions.inversion import WH, has_verb, is_direct
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.puzzles import NO_NAME
from qforecast_assets.forecasting.questions.open_questions.self_contained import (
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
from qforecast_assets.forecasting.questions.open_questions.words import FEATS, FUNCTION_WORDS, GERUNDS, specific_stems
from qforecast_assets.forecasting.questions.problems.gaps import SHORTAGE, Gap, Kind

LONGEST = 130
IS_SOUGHT = re.compile(rf"(?:understanding|explaining|{WH}|the (?:\w+ )?(?:origin|nature|cause)s?) ")


def unknown(text: str) -> str | None:
    return text if is_direct(text) else about(text) or how_to(text)


def hard(text: str) -> str | None:
    return (about(text) if IS_SOUGHT.match(text) else None) or how_to(text) or how_to_improve(text)


def costly(text: str) -> str | None:
    return (action := action_of(text)) and f"how can we {action} at less cost"


def trouble(text: str) -> str | None:
    first, *rest = text.split()
    is_name = first not in FUNCTION_WORDS and not (first in GERUNDS and rest) and len(rest) < 5
    if not is_name or not specific_stems(re.sub(SHORTAGE, "", text)) or HAS_VERB.search(text):
        return None
    has_article = re.search(r" of |(?:problem|issue|gap)s?$", text)
    return f"how can {'the ' if has_article else ''}{text} be overcome"


def failing(text: str) -> str | None:
    action = action_of(text)
    return f"how can models {action}" if action else None


def unexplained(text: str) -> str | None:
    return None if has_verb(text) or not text.startswith("the ") else f"what explains {text}"


def named(text: str) -> str | None:
    name, kind = text.rsplit(maxsplit=1)
    if NO_NAME.search(name) or not specific_stems(name) or name.split()[-1] in FEATS:
        return None
    if kind == "conjecture":
        return f"does the {text} hold"
    return f"how can the {text} be solved" if kind == "problem" else f"what explains the {text}"


def conflict(text: str) -> str | None:
    return f"what explains {text}" if " and " in text else None


WORDINGS = {
    Kind.UNKNOWN: unknown,
    Kind.HARD: hard,
    Kind.COSTLY: costly,
    Kind.TROUBLE: trouble,
    Kind.FAILING: failing,
    Kind.UNEXPLAINED: unexplained,
    Kind.NAMED: named,
    Kind.CONFLICT: conflict,
}


def question_for(gap: Gap, text: str) -> str | None:
    words = WORDINGS[gap.kind](text) if gap.kind in WORDINGS and text.strip() else None
    if not words or len(words) > LONGEST or not is_one_clause(words):
        return None
    rest = FRAME.sub("", words)
    return f"{words[0].upper()}{words[1:]}?" if is_whole(rest) and not points_elsewhere(rest) else None


def stands_alone(gap: Gap, question: str, context: Context) -> bool:
    """By the strict rules that one paper's word needs."""
    words = question[0].lower() + question[1:-1]
    rest = FRAME.sub("", words)
    is_put_well = gap.kind in (Kind.UNKNOWN, Kind.HARD) and not words.startswith("how can we improve")
    return is_put_well and standing_alone(rest, context, is_task=bool(TASK.match(words))) == rest
