"""Sentences that flag an open problem, drawn at random and unlike each other."""

from qforecast_assets.forecasting.questions.mining import FUTURE_WORK, Cell, cosines_to, in_each_cell, vectors_of
from qforecast_assets.forecasting.questions.plain_cell import PlainCell
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.study.cohort import GENERATED

QUOTA, POOL, MOST_COSINE = 5, 60, 0.35


def draw(cell: Cell) -> list[Brief]:
    pool = cell.open_problems().filter("can_lead").head(POOL)
    vectors, chosen = vectors_of(pool["sentence"]), list[int]()
    for row in cell.random(FUTURE_WORK).permutation(len(pool)).tolist():
        if len(chosen) < QUOTA and all(cosines_to(vectors, row)[chosen] < MOST_COSINE):
            chosen.append(row)
    return [Brief(cell.subfield, FUTURE_WORK, [pool.row(row, named=True)]) for row in chosen]


QUESTION_SOURCE = QuestionSource(in_each_cell(draw), GENERATED, position=2, draw_plain=in_each_cell(draw, PlainCell))
