"""One sentence as one question: in plain words if a reading stands alone, or else quoted."""

import re

from qforecast_assets.forecasting.questions.mining import FUTURE_WORK, TENSION
from qforecast_assets.forecasting.questions.open_questions.clauses import is_one_clause, without_asides
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.puzzles import named_puzzle
from qforecast_assets.forecasting.questions.open_questions.reading import asked, conjectures, discrepancies, unknowns
from qforecast_assets.forecasting.questions.open_questions.standing import standing_alone
from qforecast_assets.forecasting.questions.templates import FRAMES

FRAME = re.compile(r"^(?:(?:how can we|is it possible to) (?:[a-z]+ly |best )?\w+ |can we tell |is it true that )")
QUOTING_FRAMES = {"conflict": FRAMES[TENSION], "open_problem": FRAMES[FUTURE_WORK]}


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
