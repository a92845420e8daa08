"""A cohort's predictions, for each model that has not been sealed yet."""

from collections.abc import Collection

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.forecasting.features.featurise import columns_of, routine
from qforecast_assets.forecasting.predictions.model import Model, Training
from qforecast_assets.forecasting.predictions.plugin import PluginModel
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.rules import unsealed_models
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.added_features import with_added_features
from qforecast_assets.targets.uptake.feature_table import study_features
from qforecast_assets.targets.uptake.models import MODELS, by_rank
from qforecast_assets.targets.uptake.training.stage import too_few, with_features_added


def open_model(study: StudyFolder, name: str) -> Model:
    if name in study.settings.plugins.models:
        numeric = [column for column in columns_of(routine(study_features(study))) if column != "embedding"]
        return PluginModel(study.plugin("models", name), numeric)
    return MODELS[name]


def forecast_inputs(
    study: StudyFolder, cohort: Cohort, instrument: str, wanted: Collection[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows to score, and the rows to train on: with their sealed features, and any others that are wanted."""
    store = study.store
    sources = store.read(tables.QUESTIONS, cohort.key).select("question_id", "question", "source")
    rows = sources.join(store.read(tables.FEATURE_TABLE, cohort.key), on="question_id", maintain_order="left")
    training = store.read(tables.TRAINING_ROWS, (*cohort.key, instrument))
    return with_added_features(study, cohort, rows, wanted), with_features_added(study, training, wanted)


def kept_training(study: StudyFolder, rows: pl.DataFrame) -> Training:
    """Its fits are kept as scratch, so that a warm study scores without fitting."""
    identity = sha256(rows.hash_rows().to_numpy().tobytes())
    return Training(rows, study.settings.seed, lambda name, fit: study.scratch(f"{name}-{len(rows)}", identity, fit))


def record_predictions(study: StudyFolder, cohort: Cohort) -> None:
    instrument = training_instrument(study.settings)
    models = {name: open_model(study, name) for name in by_rank(unsealed_models(study, cohort))}
    if not models:
        return
    # A plug-in that cannot be loaded fails here, before anything is sealed without it.
    rows, known = forecast_inputs(study, cohort, instrument, set().union(*(model.inputs for model in models.values())))
    if rows.is_empty() or too_few(known):
        return
    training = Training(known, study.settings.seed)
    for name, model in models.items():
        forecast = rows.select("question_id", probability=model.fit(training).probability(rows))
        made_by = model.record.definition if isinstance(model, PluginModel) else None
        key, constants = (*cohort.key, instrument, name), {"model": name, "trained_on": instrument, "made_by": made_by}
        study.store.write(tables.PREDICTIONS, key, forecast, (), **cohort.columns, **constants)
