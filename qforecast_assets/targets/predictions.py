"""Training each model that is not sealed yet, and storing its forecast."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.forecasting.predictions.plugin import PluginModel
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.models import open_unsealed, trainable
from qforecast_assets.targets.target import Inputs, Target


def record_predictions(study: StudyFolder, target: Target, cohorts: Sequence[Cohort]) -> None:
    """For cohorts of one cutoff."""
    instrument = target.training_instrument(study.settings)
    pending = {cohort: models for cohort in cohorts if (models := open_unsealed(study, target, cohort))}
    if not pending:
        return
    wanted = {column for models in pending.values() for model in models.values() for column in model.inputs}
    for (cohort, models), inputs in zip(pending.items(), target.inputs(study, list(pending), wanted), strict=True):
        training = Training(inputs.training, study.settings.seed, shared=dict(inputs.shared))
        for name, model in trainable(study, target, cohort, models).items():
            forecast = inputs.rows[["question_id"]].hstack(model.fit(training).forecast(inputs.rows))
            if name in inputs.reasons:
                forecast = forecast.with_columns(reasons=inputs.reasons[name]())
            made_by = model.record.definition if isinstance(model, PluginModel) else None
            constants = cohort.columns | {"model": name, "trained_on": instrument, "made_by": made_by}
            study.store.write(tables.PREDICTIONS, (*cohort.key, instrument, name), forecast, (), **constants)


def record_inputs(
    study: StudyFolder, target: Target, cohort: Cohort, name: str, inputs: Inputs, columns: Sequence[str]
) -> None:
    """Columns that the target has no table for, as one part of `model_inputs` under this name."""
    instrument, described = target.training_instrument(study.settings), ["train_cutoff", "train_set", "window_end"]
    both = pl.concat([inputs.rows.select("question_id", *columns), inputs.training], how="diagonal_relaxed")
    long = both.with_columns(pl.col(columns).cast(pl.Float64)).unpivot(
        list(columns), index=["question_id", "question", *described], variable_name="feature"
    )
    made_by = study.plugin("features", name).record.definition if name in study.settings.plugins.features else None
    key = *cohort.key, instrument, name
    study.store.write(tables.MODEL_INPUTS, key, long, (), **cohort.columns, instrument=instrument, made_by=made_by)


def with_recorded(study: StudyFolder, target: Target, cohort: Cohort, name: str, inputs: Inputs) -> Inputs:
    """With the columns that are stored under this name."""
    stored = study.store.read(tables.MODEL_INPUTS, (*cohort.key, target.training_instrument(study.settings), name))
    keys = ["train_cutoff", "train_set", "question_id"]
    wide = stored.pivot("feature", index=keys, values="value")
    own = wide.filter(pl.col("train_cutoff").is_null()).drop("train_cutoff", "train_set")
    rows = inputs.rows.join(own, on="question_id", how="left", maintain_order="left")
    return replace(inputs, rows=rows, training=inputs.training.join(wide, on=keys, how="left", maintain_order="left"))
