"""Running the pipeline on a study's papers, and sealing what it gives."""

from datetime import date
from functools import cache

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.survey import survey
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.history import count_left_out
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import derive_from_texts, last_batch, read_history
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import attention_instrument
from qforecast_assets.study.rules import attention_days, has_final_questions, unsealed_attention
from qforecast_assets.study.sealed import digests_of, read_cohort
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key, part_name
from qforecast_assets.targets.attention.pipeline import Forecast, Pipeline, View
from qforecast_assets.targets.seal import make_seal

# Changes whenever the census of the same papers would.
CENSUS_VERSION = "c1"


def open_pipeline(study: StudyFolder, day: date | None = None) -> Pipeline:
    """With the texts that a forecast on this day needs, if the study's source has to be asked for them."""
    settings = study.settings
    if day:
        fetch_earlier_versions(study, *attention_days(study, day))
    return Pipeline(
        whole_field(study),
        stated=cache(lambda: stated_in_study(study)),
        past_years=settings.past_years,
        horizon_years=settings.horizon_years,
        is_whole=lambda after, through, day: survey(study).looked_whole(after, through, day),
        keep=lambda name, inputs, compute: study.scratch(name, [inputs, study.field.digest], compute),
    )


def stated_in_study(study: StudyFolder) -> pl.DataFrame:
    groups = derive_from_texts(
        study, "stated", lambda rows: [stated_questions(rows, study.field).drop_nulls("question")]
    )
    return pl.concat(stated for (stated,) in groups).unique(["version_id", "position"], maintain_order=True)


def census_at(study: StudyFolder, pipeline: Pipeline, day: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its questions, each in the commonest subfield of the papers that raise it, and their evidence."""
    questions, evidence = pipeline.census(day)
    members = study.store.read_parts(tables.VERSION_SUBFIELDS, refresh_subfields(study)).unique()
    papers = pipeline.field.listed(date.min, day)["paper_id", "version_id"].join(members, on="version_id")
    votes = evidence.join(papers, on="paper_id").group_by("question_id", "subfield").len()
    chosen = votes.sort("len", "subfield", descending=[True, False]).unique("question_id", keep="first")
    questions = questions.join(chosen.drop("len"), on="question_id", how="left", maintain_order="left")
    return questions.with_columns(control_subtype=None), evidence


def record_census(study: StudyFolder, pipeline: Pipeline, cohort: Cohort) -> None:
    if not study.store.is_frozen(tables.QUESTIONS, cohort.key):
        questions, evidence = census_at(study, pipeline, cohort.cutoff)
        study.store.write(tables.EVIDENCE, cohort.key, evidence, (), **cohort.columns)
        made_by = {"generator": CENSUS, "prompt_version": CENSUS_VERSION}
        study.store.write(tables.QUESTIONS, cohort.key, questions, (), **cohort.columns, **made_by)


def seal_attention(study: StudyFolder, cutoff: date) -> None:
    """Every part is made here from one state of the corpus, so no seal can mix two generations of work."""
    cohorts = [cohort for cohort in unsealed_attention(study, cutoff) if has_final_questions(study, cohort)]
    if cohorts:
        fetch_earlier_versions(study, *attention_days(study, cutoff))
    # The lock is not held while forecasting, since other cutoffs need it. Papers that came meanwhile start it again.
    while cohorts:
        batch, view = last_batch(study), View(open_pipeline(study), cutoff)
        while cohorts and forecast_and_seal(study, cohorts[0], view, batch):
            cohorts.pop(0)


def forecast_and_seal(study: StudyFolder, cohort: Cohort, view: View, batch: int) -> bool:
    """False, with nothing sealed, if papers have been stored since that batch."""
    if cohort.question_set == CENSUS:
        record_census(study, view.pipeline, cohort)
    for table in (tables.QUESTIONS, tables.EVIDENCE):
        if study.store.is_frozen(table, cohort.key):
            study.store.read_frozen(part_name(table, cohort.key))
    forecast = view.forecast(*read_cohort(study, cohort))
    with study.lock("papers"):
        if is_current := last_batch(study) == batch:
            seal_forecast(study, cohort, view, forecast)
    return is_current


def seal_forecast(study: StudyFolder, cohort: Cohort, view: View, forecast: Forecast) -> None:
    """One seal for each model or, with nothing to train on, one for the questions and radii alone."""
    instrument, start = attention_instrument(study.settings), add_years(cohort.cutoff, -study.settings.past_years)
    about_past = {
        "past_papers": survey(study).papers_between(start, cohort.cutoff, cohort.cutoff),
        "left_out": count_left_out(read_history(study), start, cohort.cutoff),
        "undated": view.past.papers["dated"].null_count(),
    }
    inputs = {tables.STEM_WEIGHTS: view.weights, tables.RADII: forecast.radii, tables.ATTENTION_TRAINING: view.training}
    parts: list[tuple[tables.Table, Key]] = [(t, cohort.key) for t in (tables.QUESTIONS, tables.EVIDENCE, *inputs)]
    with study.store.transaction():
        for table, frame in inputs.items():
            study.store.write(table, cohort.key, frame, (), **cohort.columns, instrument=instrument)
        for name, rows in forecast.predictions.items():
            key = *cohort.key, instrument, name
            study.store.write(tables.PREDICTIONS, key, rows, (), **cohort.columns, model=name, trained_on=instrument)
        digests, fixed_parts = digests_of(study, parts), {"census": CENSUS_VERSION}
        models: list[str | None] = [*forecast.predictions] or [None]
        seals = [make_seal(study, cohort, name, instrument, digests, fixed_parts) for name in models]
        study.ledger.append([seal.model_copy(update=about_past) for seal in seals])
