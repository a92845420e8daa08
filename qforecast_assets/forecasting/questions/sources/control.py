"""Questions that are weak on purpose, made from random claims."""

from itertools import islice

from qforecast_assets.forecasting.questions.mining import CONTROL, Cell, in_each_cell
from qforecast_assets.forecasting.questions.plain_cell import PlainCell
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.study.cohort import GENERATED

CONTROL_POOL = 60
# Each kind of control, with the number of random claims that it takes.
CONTROLS = [("random_pair", 2), ("random_pair", 2), ("vague", 1), ("untestable", 1), ("consensus_challenge", 1)]


def controls_from(cell: Cell, rounds: int = 1) -> list[Brief]:
    sentences = cell.claims(rounds * CONTROL_POOL)
    claims = iter(sentences.unique("paper_id", keep="last", maintain_order=True).to_dicts())
    drawn = [(subtype, list(islice(claims, count)), count) for subtype, count in CONTROLS * rounds]
    return [
        Brief(cell.subfield, CONTROL, evidence, subtype) for subtype, evidence, count in drawn if len(evidence) == count
    ]


QUESTION_SOURCE = QuestionSource(
    in_each_cell(controls_from), GENERATED, position=4, draw_plain=in_each_cell(controls_from, PlainCell)
)
