"""The three things that `agreement` can compare: stored labels, a second opinion, and a judge's exam."""

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.agreement import agreement_between
from qforecast_assets.evaluation.metrics.stage import study_agreement
from qforecast_assets.exchange.exam import sit_exam
from qforecast_assets.outcomes.second_opinion import judge_again
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import labelled_instrument

SECOND_OPINIONS, EXAM_QUESTIONS = 120, 400


def agreement_asked_for(
    study: StudyFolder, judge: str | None, instrument: str | None, sample: int | None, against: str | None
) -> pl.DataFrame:
    if against not in (None, "published") or (against and instrument):
        raise QforecastError("A judge's exam is `--against published`, with no --instrument.")
    if judge and against:
        return agreement_between(sit_exam(study, judge, sample or EXAM_QUESTIONS))
    if judge:
        stored = labelled_instrument(study, instrument)
        return agreement_between(judge_again(study, stored, judge, sample or SECOND_OPINIONS))
    if (rows := study_agreement(study)).is_empty():
        raise QforecastError("No two raters share a question. `--judge` gets a second opinion on a sample.")
    return rows
