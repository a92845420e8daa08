"""The rows that a forecast may learn from."""

from collections.abc import Collection
from datetime import date

import polars as pl

from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.targets.uptake.added_features import added_features, with_added_features
from qforecast_assets.targets.uptake.feature_table import unsealed_features
from qforecast_assets.targets.uptake.training.eligibility import closed_outcomes

OUTCOME_COLUMNS = ["train_cutoff", "train_set", "question_id", "question", "source", "window_end", "addressed"]


def cohort_features(study: StudyFolder, cohort: Cohort, space: Space | None, wanted: Collection[str]) -> pl.DataFrame:
    """As sealed or, for a cohort that was never forecast here, from its own past window."""
    if study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
        return study.store.read_frozen(part_name(tables.FEATURE_TABLE, cohort.key)).drop(*cohort.columns)
    return unsealed_features(study, cohort, space, wanted)


def with_features_added(study: StudyFolder, training: pl.DataFrame, wanted: Collection[str]) -> pl.DataFrame:
    """Training rows, with the wanted features that their table has no column for."""
    if training.is_empty() or not added_features(study, wanted):
        return training
    cohorts = training.group_by("train_cutoff", "train_set", maintain_order=True)
    return pl.concat(with_added_features(study, Cohort(*key), rows, wanted) for key, rows in cohorts)


def training_outcomes(study: StudyFolder, day: date) -> pl.DataFrame:
    """Every question whose window had closed by the day, with its outcome."""
    frames = [tables.TRAINING_ROWS.empty()[OUTCOME_COLUMNS]]
    for entry in closed_outcomes(study, day):
        questions = study.store.read_frozen(part_name(tables.QUESTIONS, entry.cohort.key))
        labelled = questions.join(read_round(study, entry)["question_id", "window_end", "addressed"], on="question_id")
        named = labelled.rename({"cutoff": "train_cutoff", "question_set": "train_set"})
        frames.append(named.sort("question_id")[OUTCOME_COLUMNS])
    # One set imported under two names counts once.
    first_set = pl.col("train_set").first().over("train_cutoff", question_key(pl.col("question")))
    return pl.concat(frames).filter(pl.col("train_set") == first_set)


def training_rows(
    study: StudyFolder, day: date, space: Space | None, wanted: Collection[str] = tuple(tables.FEATURE_VALUES)
) -> pl.DataFrame:
    """Those outcomes with their features."""
    cohorts = training_outcomes(study, day).group_by("train_cutoff", "train_set", maintain_order=True)
    frames = [
        rows.join(cohort_features(study, Cohort(*key), space, wanted), on="question_id", maintain_order="left")
        for key, rows in cohorts
    ]
    return pl.concat(frames) if frames else tables.TRAINING_ROWS.empty()


def too_few(rows: pl.DataFrame) -> bool:
    addressed = int(rows["addressed"].sum())
    return min(addressed, len(rows) - addressed) < MIN_OF_EACH_OUTCOME


def record_training_set(study: StudyFolder, cohort: Cohort) -> None:
    """Once sealed, it stays as it is, whatever cutoffs are added later."""
    instrument = training_instrument(study.settings)
    key = *cohort.key, instrument
    if not study.store.is_frozen(tables.TRAINING_ROWS, key):
        rows = training_rows(study, cohort.cutoff, open_space(study))
        study.store.write(
            tables.TRAINING_ROWS, key, rows, [tables.PREDICTIONS], **cohort.columns, instrument=instrument
        )
