"""A cohort's predictions, for each model that has not been sealed yet."""

import polars as pl

from qforecast_assets.forecasting.predictions.recipes import MODELS
from qforecast_assets.forecasting.training.stage import too_few
from qforecast_assets.orchestration.agenda import unsealed_models
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.storage import tables


def forecast_inputs(study: StudyFolder, cohort: Cohort, instrument: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows to score, and the rows to train on."""
    store = study.store
    sources = store.read(tables.QUESTIONS, cohort.key).select("question_id", "question", "source")
    rows = sources.join(store.read(tables.FEATURE_TABLE, cohort.key), on="question_id", maintain_order="left")
    return rows, store.read(tables.TRAINING_ROWS, (*cohort.key, instrument))


def record_predictions(study: StudyFolder, cohort: Cohort) -> None:
    from qforecast_assets.forecasting.predictions.linear_fitting import Trainer

    instrument, models = training_instrument(study.settings), unsealed_models(study, cohort)
    if not models:
        return
    rows, training = forecast_inputs(study, cohort, instrument)
    if rows.is_empty() or too_few(training):
        return
    trainer = Trainer(training)
    for name in models:
        probability = trainer.forecaster(MODELS[name], rows).probability(rows)
        study.store.write(
            tables.PREDICTIONS,
            (*cohort.key, instrument, name),
            rows.select("question_id", probability=probability),
            (),
            **cohort.columns,
            model=name,
            trained_on=instrument,
        )
