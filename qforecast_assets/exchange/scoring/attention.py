"""The attention forecast for questions that are scored and not sealed."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames, Keep
from qforecast_assets.forecasting.features.featurise import features_for
from qforecast_assets.forecasting.predictions.model import Model, Training
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.literature.corpus.audit import state_of
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.inputs import is_enough, measure_training, stored_training
from qforecast_assets.targets.attention.pipeline import View, counted
from qforecast_assets.targets.attention.stage import open_pipeline
from qforecast_assets.targets.models import open_model
from qforecast_assets.targets.target import TARGETS

log = logging.getLogger("qforecast")
# What was learnt at a cutoff serves for this long.
YEARS_SERVED = 2


@dataclass(frozen=True, kw_only=True)
class DayView(View):
    """A day's papers, with the abbreviations and training rows of a recent cutoff, which take minutes to find."""

    study: StudyFolder
    cutoff: date

    @cached_property
    def names(self) -> Synonyms:
        if self.cutoff == self.day:
            return super().names
        return Synonyms(self.past, View(self.pipeline, self.cutoff).names.long_forms)

    @cached_property
    def training(self) -> pl.DataFrame:
        study, cohort, target = self.study, Cohort(self.cutoff, CENSUS), TARGETS[ATTENTION]
        key = *cohort.key, target.instrument(study.settings)
        if study.store.is_frozen(tables.ATTENTION_TRAINING, key) and not study.ledger.is_withdrawn(cohort):
            return stored_training(study, target, cohort)
        return View(self.pipeline, self.cutoff, self.keep).training


def view_on(study: StudyFolder, day: date) -> View:
    cutoff = max((cutoff for cutoff in study.cutoffs if add_years(day, -YEARS_SERVED) < cutoff <= day), default=day)
    # All at once, since each change to the papers outdates what is derived from them.
    fetch_earlier_versions(study, day, *(attention_days(study, cutoff) if study.settings.attention else [cutoff]))
    pipeline = open_pipeline(study)
    keep = study.keeper([state_of(study), study.basis, day, cutoff], "scoring-attention-")
    shared = pipeline.keeper

    def keeper(inputs: object) -> Keep:
        def keep_this_days(name: str, compute: Callable[[], Frames]) -> Frames:
            if name.endswith(f"-{day}"):
                return keep(name.removesuffix(f"-{day}"), compute)
            return compute() if cutoff == day else shared(inputs)(name, compute)

        return keep_this_days

    if (day.month, day.day) not in {(cutoff.month, cutoff.day) for cutoff in study.cutoffs}:
        # No cutoff shares this day's work, and each day's would stay on the disk. So only one day's is kept.
        pipeline = replace(pipeline, keeper=keeper)
    return DayView(pipeline, day, keep, study=study, cutoff=cutoff)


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
