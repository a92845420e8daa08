"""One sentence as one question: in plain words if a reading stands alone, or else quoted."""

import re
from collections.abc import Callable, Iterator

from qforecast_assets.forecasting.questions.mining import FUTURE_WORK, TENSION
from qforecast_assets.forecasting.questions.open_questions import aims, reading
from qforecast_assets.forecasting.questions.open_questions.clauses import is_one_clause, without_asides
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.puzzles import named_puzzle
from qforecast_assets.forecasting.questions.open_questions.self_contained import standing_alone
from qforecast_assets.forecasting.questions.open_questions.titles import title_questions
from qforecast_assets.forecasting.questions.templates import FRAMES

FRAME = re.compile(
    r"^(?:(?:how can we|is it possible to) (?:(?!apply|rely|supply)[a-z]+ly |best )?(?!further)\w+ |is it true that "
    r"|(?:can|do) we |how (?:[a-z]+ly |well |best |far )?(?:can|do|should) we )"
)
TASK = re.compile(r"how can (?:we |.* be achieved$)")
QUOTING_FRAMES = {"conflict": FRAMES[TENSION], "open_problem": FRAMES[FUTURE_WORK]}
# By the kind of marker that a sentence has. An earlier reader's question is preferred.
READERS: dict[str, list[Callable[[str, Context], Iterator[str | None]]]] = {
    "asking_title": [title_questions],
    "unknown": [reading.unknowns],
    "key_question": [reading.unknowns],
    "question_mark": [reading.asked],
    "asked": [reading.asked],
    "pursued": [aims.pursued],
    "conjecture": [reading.conjectures],
    "thesis": [reading.conjectures],
    "passive": [aims.in_the_passive],
    "understanding": [aims.understanding],
    "unfinished": [aims.proposals, aims.shortcomings, aims.undone],
    "conflict": [reading.discrepancies],
}
# From here on, what the authors ask or suppose is a detail of their own study.
OWN_DETAILS = 4
OF_THE_AUTHORS = {"asked", "question_mark", "pursued", "conjecture", "unfinished"}


def reworded(sentence: str, context: Context, kinds: list[str]) -> str | None:
    """The first reading that stands alone."""
    sentence = without_asides(sentence)
    if context.position >= OWN_DETAILS:
        kinds = [kind for kind in kinds if kind not in OF_THE_AUTHORS]
    readers = dict.fromkeys(reader for kind in kinds for reader in READERS[kind])
    for words in (words for reader in readers for words in reader(sentence, context)):
        if words and is_one_clause(words):
            # The frame's words name no subject, and its "we" points at no author.
            rest = FRAME.sub("", words)
            if standing := standing_alone(rest, context, is_task=bool(TASK.match(words))):
                question = words.removesuffix(rest) + standing
                return f"{question[0].upper()}{question[1:]}?"
    return named_puzzle(sentence, context)


def quoted(sentence: str, context: Context, source: str) -> str | None:
    claim = context.spelt_out(sentence).removesuffix(".")
    if ", " in claim or not claim[:1].isupper() or standing_alone(claim, context) != claim:
        return None
    return QUOTING_FRAMES[source].format(claim)
