"""The rows that a forecast may learn from."""

from collections.abc import Collection
from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.scratch import cached_frames
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.forecasting.features.featurise import EVERYTHING, featurise, read_cohort_with_dates
from qforecast_assets.forecasting.training.eligibility import MIN_OF_EACH_OUTCOME, closed_outcomes
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.past import Past, RecordedPast
from qforecast_assets.literature.embeddings.space import Space, open_space
from qforecast_assets.literature.papers.arxiv.earlier_versions import fetch_earlier_versions
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.rounds import read_round
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name

OUTCOME_COLUMNS = ["train_cutoff", "train_set", "question_id", "question", "source", "window_end", "addressed"]


def cohort_features(study: StudyFolder, cohort: Cohort, space: Space | None, wanted: Collection[str]) -> pl.DataFrame:
    """As sealed or, for a cohort that was never forecast here, from its own past window."""
    if study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
        return study.store.read_frozen(part_name(tables.FEATURE_TABLE, cohort.key)).drop(*cohort.columns)
    return fresh_features(study, cohort, space, wanted)


def fresh_features(study: StudyFolder, cohort: Cohort, space: Space | None, wanted: Collection[str]) -> pl.DataFrame:
    end = min(cohort.cutoff, study.complete_through or cohort.cutoff)
    fetch_earlier_versions(study, end)

    def compute() -> list[pl.DataFrame]:
        past = RecordedPast(study, end) if study.store.is_frozen(tables.CORPUS, [end]) else Past(study, end)
        return [featurise(*read_cohort_with_dates(study, cohort, past), past, space, wanted)]

    name = "-".join(["features", *cohort.key, digest_of([sorted(wanted), space and type(space.embedder).__name__])[:8]])
    return cached_frames(
        study.root, name, [Literature(study).state, study.basis, space and space.description, end], compute
    )[0]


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
    study: StudyFolder, day: date, space: Space | None, wanted: Collection[str] = EVERYTHING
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


def record_training_set(study: StudyFolder, cohort: Cohort) -> pl.DataFrame:
    """Once sealed, it stays as it is, whatever cutoffs are added later."""
    instrument = training_instrument(study.settings)
    key = *cohort.key, instrument
    if study.store.is_frozen(tables.TRAINING_ROWS, key):
        return study.store.read(tables.TRAINING_ROWS, key)
    rows = training_rows(study, cohort.cutoff, open_space(study))
    return study.store.write(
        tables.TRAINING_ROWS, key, rows, [tables.PREDICTIONS], **cohort.columns, instrument=instrument
    )
