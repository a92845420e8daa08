"""The attention forecast for questions that are scored and not sealed."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import date

import polars as pl

from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.features.featurise import features_for
from qforecast_assets.forecasting.predictions.model import Model, Training
from qforecast_assets.literature.corpus.audit import state_of
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.inputs import is_enough, measure_training
from qforecast_assets.targets.attention.pipeline import View, counted
from qforecast_assets.targets.attention.stage import open_pipeline
from qforecast_assets.targets.models import open_model
from qforecast_assets.targets.target import TARGETS

log = logging.getLogger("qforecast")


def view_on(study: StudyFolder, day: date) -> View:
    pipeline = open_pipeline(study)
    keep = study.keeper([state_of(study), study.basis, day], "scoring-attention-")

    def keep_this_days(name: str, compute: Callable[[], Frames]) -> Frames:
        return keep(name.removesuffix(f"-{day}"), compute) if name.endswith(f"-{day}") else compute()

    if (day.month, day.day) not in {(cutoff.month, cutoff.day) for cutoff in study.cutoffs}:
        # No cutoff shares this day's work, and each day's would stay on the disk. So only one day's is kept.
        pipeline = replace(pipeline, keeper=lambda inputs: keep_this_days)
    return View(pipeline, day, keep)


def attention_scores(
    study: StudyFolder, view: View, questions: pl.DataFrame, sources: pl.DataFrame, name: str
) -> pl.DataFrame:
    """A row for each question: its query and counts, and its forecast or why it is `withheld`."""
    forecast = view.forecast(questions, sources)
    predictions = forecast.predictions.get(GROWTH, tables.PREDICTIONS.empty())
    if name != GROWTH:
        # A plug-in gives a probability alone.
        given = plugin_forecast(study, view, open_model(study, TARGETS[ATTENTION], name), counted(forecast.rows))
        predictions = pl.concat([tables.PREDICTIONS.empty(), given], how="diagonal")
    predictions = predictions.select(
        "question_id",
        "ratio",
        "ratio_low",
        "ratio_high",
        rising_probability="probability",
        rising_reasons="reasons",
    )
    counts = forecast.rows.select(
        "question_id", *tables.PAST_COUNTS, "matches_by_year", "papers_by_year", "withheld", "coverage"
    )
    scores = counts.join(predictions, on="question_id", how="left", maintain_order="left")
    return scores.with_columns(rising_model=pl.lit(name))


def plugin_forecast(study: StudyFolder, view: View, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        return pl.DataFrame()
    if not is_enough(training := view.training):
        log.warning("Too few outcomes of attention had closed by %s to train a plug-in model.", view.day)
        return pl.DataFrame()
    added = features_for(TARGETS[ATTENTION].all_features(study), model.inputs - set(ATTENTION_FEATURES))
    for name, feature in added.items():
        measured = view.with_features(rows["question_id", "question", "source", "query", "left_out"], [feature])
        rows = rows.hstack(measured[list(feature.columns)])
        training = measure_training(study, view, training, name, feature)
    return rows[["question_id"]].hstack(model.fit(Training(training, study.settings.seed)).forecast(rows))
