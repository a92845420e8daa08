"""Which questions a rater gets, and how they are put so that the wording does not name their source."""

import logging
import re

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.common.text.subject import ASKS, spellings, subject_of
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import current_seals, read_cohort

log = logging.getLogger("qforecast")
COHORT = ["cutoff", "question_set"]
QUOTATION = re.compile(r'(?P<frame>[^"“]+[:?.]) ["“](?P<claim>.+?)\.?["”][?.]?')


def unframed(question: str) -> str:
    """Each source has its own frame, such as "How can this be explained:"."""
    # A quoted claim stays whole: in "..., and the cause is unknown" the last clause is its point.
    if (quoted := QUOTATION.fullmatch(question)) and not spellings([quoted["frame"]])[0]:
        return quoted["claim"] if quoted["claim"].endswith("?") else f"{quoted['claim']}."
    subject = subject_of(question)
    if not re.search(r"\w", question.replace(subject, "", 1)):
        return question
    return subject + ("?" if re.search(ASKS, subject) else ".")


def fit_for_raters(study: StudyFolder, questions: pl.DataFrame) -> pl.DataFrame:
    """With each one's wording as `shown`. A control is its frame, so there is no way to put it blind."""
    real = questions.filter(~is_control())
    if real.is_empty():
        raise QforecastError("Only controls have been judged, and raters would know them. Add papers or questions.")
    return without_repeats(study, with_a_forecast(study, real))


def with_a_forecast(study: StudyFolder, questions: pl.DataFrame) -> pl.DataFrame:
    cohorts = questions.select(COHORT).unique()
    forecast = cohorts.filter([bool(current_seals(study, Cohort(*row))) for row in cohorts.rows()])
    if forecast.is_empty():
        log.warning("No labelled cohort has a forecast, so this packet can test only the judge.")
        return questions
    return questions.join(forecast, on=COHORT, how="semi", maintain_order="left")


def without_repeats(study: StudyFolder, questions: pl.DataFrame) -> pl.DataFrame:
    """A question comes back at later cutoffs, in the same words or phrased anew from the same sentence."""
    evidence = pl.concat(read_cohort(study, Cohort(*row))[1] for row in questions.select(COHORT).unique().rows())
    keys = [*COHORT, "question_id"]
    leads = evidence.sort("position").group_by(keys).agg(pl.col("sentence").first())
    rows = questions.with_columns(shown=pl.col("question").map_elements(unframed, pl.String))
    rows = rows.join(leads, on=keys, how="left", maintain_order="left")
    rows = rows.filter(question_key(pl.col("shown")).is_first_distinct())
    # One sentence of an imported set may raise several questions, but those stand in one cohort.
    cohort = pl.struct(COHORT)
    return rows.filter(pl.col("sentence").is_null() | (cohort == cohort.first().over("sentence"))).drop("sentence")
