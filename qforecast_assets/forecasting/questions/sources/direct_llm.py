"""Titles, from which a language model names the most important open questions."""

from qforecast_assets.forecasting.questions.mining import DIRECT, Cell, in_each_cell
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.study.cohort import GENERATED

TITLES_SHOWN = 60


def draw(cell: Cell) -> list[Brief]:
    """One brief, from which a model names the whole quota."""
    titled = cell.sample(2 * TITLES_SHOWN, DIRECT).drop("abstract").with_columns(sentence="title")
    return [Brief(cell.subfield, DIRECT, titled.filter(cell.usable).head(TITLES_SHOWN).to_dicts())]


QUESTION_SOURCE = QuestionSource(in_each_cell(draw), GENERATED, position=3, needs_language_model=True)
