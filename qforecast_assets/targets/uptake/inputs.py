"""What a cohort's models are given, from its stored features and training set."""

from collections.abc import Collection

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.added_features import with_added_features
from qforecast_assets.targets.uptake.training.stage import with_features_added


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
