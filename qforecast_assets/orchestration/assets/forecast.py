"""From a cutoff's past window to its seal."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from urllib.parse import unquote

import dagster as dg
import polars as pl

from qforecast_assets.exchange.imports.published import import_published
from qforecast_assets.forecasting.questions.stage import record_questions
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.stage import record_past
from qforecast_assets.literature.embeddings.stage import embed_cutoff
from qforecast_assets.orchestration.assets.by_cutoff import Request, Stored, cutoff_asset
from qforecast_assets.orchestration.assets.headlines import forecast_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, describe, note, summarised
from qforecast_assets.orchestration.assets.stored import find_seals, stored_rows
from qforecast_assets.planning.admission import admit_cutoffs
from qforecast_assets.planning.agenda import FORECAST
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME, require_forecastable
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import table_of
from qforecast_assets.targets.attention.stage import census_at
from qforecast_assets.targets.predictions import record_predictions
from qforecast_assets.targets.seal import seal_cohort
from qforecast_assets.targets.uptake.added_features import record_features
from qforecast_assets.targets.uptake.target import TARGET as UPTAKE
from qforecast_assets.targets.uptake.training.eligibility import needs_published_labels
from qforecast_assets.targets.uptake.training.stage import record_training_set

forecast_asset = partial(cutoff_asset, job=FORECAST, group="forecast")

closed_outcomes = dg.AssetSpec(
    "closed_outcomes",
    deps=["imports"],
    group_name="inputs",
    metadata=column_schema(tables.LABELS),
    description="The final labels of earlier cutoffs, ours or imported. It stands for the edge from `labels` "
    "back to `training_set`, which Dagster would reject as a cycle.",
)


def show_corpus(members: pl.DataFrame) -> Metadata:
    return summarised(members.group_by("subfield", maintain_order=True).len("papers"), len(members))


@forecast_asset(tables.CORPUS, ["papers"], stored_rows(tables.CORPUS, show=show_corpus))
def corpus(request: Request) -> None:
    """The papers of each subfield in the past window, each in the version that was current at the cutoff."""
    admit_cutoffs(request.study, [request.cutoff])
    record_past(request.study, request.cutoff)


def show_embeddings(counts: pl.DataFrame) -> Metadata:
    return summarised(counts, int(counts["papers"].sum()))


@forecast_asset(tables.EMBEDDINGS, ["corpus"], stored_rows(tables.EMBEDDINGS, show=show_embeddings))
def embeddings(request: Request) -> None:
    """A vector for every paper of the past window. Each text is embedded once, into the shared cache."""
    study, cutoff = request.study, request.cutoff
    if study.settings.on_cluster:
        from qforecast_assets.orchestration.cluster.worker import share_embedding

        share_embedding(study, cutoff)
    study.store.write(tables.EMBEDDINGS, [cutoff], embed_cutoff(study, cutoff), cutoff=cutoff)


@forecast_asset(tables.QUESTIONS, ["corpus", "imports"], stored_rows(tables.QUESTIONS, UPTAKE.cohorts))
def questions(request: Request) -> None:
    """Questions drawn from the past window alone, each with its evidence, and any that were imported."""
    record_questions(request.study, request.cutoff, partial(census_at, request.study))


@forecast_asset(tables.FEATURE_TABLE, ["embeddings", "questions"], stored_rows(tables.FEATURE_TABLE, UPTAKE.cohorts))
def features(request: Request) -> None:
    """What was known about each question at the cutoff: coverage, momentum, wording and surroundings."""
    study, past = request.study, Literature(request.study).recorded_past(request.cutoff)
    for cohort in study.forecast_cohorts(request.cutoff):
        record_features(study, cohort, past)


def show_training(rows: pl.DataFrame) -> Metadata:
    if rows.is_empty():
        return note("no outcome window had closed by this cutoff") | describe()
    cohorts = rows.group_by("question_set", "train_cutoff", "train_set", "instrument", maintain_order=True)
    return summarised(cohorts.agg(questions=pl.len(), rate=pl.col("addressed").mean()), len(rows))


TRAINING = stored_rows(tables.TRAINING_ROWS, UPTAKE.cohorts, show_training)


@forecast_asset(tables.TRAINING_ROWS, ["closed_outcomes", "embeddings"], TRAINING, trains=True)
def training_set(request: Request) -> None:
    """Every question whose outcome window had closed by the cutoff, with its features and final label."""
    study, cutoff = request.study, request.cutoff
    require_forecastable(study, cutoff)
    if needs_published_labels(study):
        import_published(study)
    for cohort in study.forecast_cohorts(cutoff):
        record_training_set(study, cohort)


def find_predictions(study: StudyFolder, cutoff: date) -> list[str]:
    """Their parts or, where there is too little to train on, those of the training set that shows it."""
    cohorts, instrument = study.cohorts(cutoff), training_instrument(study.settings)
    parts = study.store.parts_under(tables.PREDICTIONS, [cohort.key for cohort in cohorts])
    if judged := [part for part in parts if Instrument(unquote(part.split(",")[2])).is_judged]:
        return judged
    trained = [cohort for cohort in cohorts if study.store.has(tables.TRAINING_ROWS, (*cohort.key, instrument))]
    featured = [cohort for cohort in trained if study.store.has(tables.FEATURE_TABLE, cohort.key)]
    too_few = [c.key for c in featured if study.ledger.seals(c) or not UPTAKE.can_forecast(study, c)]
    return study.store.parts_under(tables.TRAINING_ROWS, too_few)


def show_predictions(study: StudyFolder, parts: Sequence[str]) -> Metadata:
    if table_of(parts[0]) != tables.PREDICTIONS:
        why = f"no forecast, as fewer than {MIN_OF_EACH_OUTCOME} questions of one outcome had closed by this cutoff"
        return note(f"{why}. Its questions are sealed all the same, and train later cutoffs") | describe()
    rows = study.store.read_parts(tables.PREDICTIONS, parts)
    model = UPTAKE.headline(set(rows["model"]))
    own = rows.filter(model=model).sort(pl.col("trained_on") != training_instrument(study.settings))
    words = forecast_in_words(study, own.unique(["question_set", "question_id"], keep="first"))
    return words | {"dagster/row_count": len(rows), "models": ", ".join(UPTAKE.by_rank(set(rows["model"])))}


@forecast_asset(tables.PREDICTIONS, ["features", "training_set"], Stored(find_predictions, show_predictions))
def predictions(request: Request) -> None:
    """Each model's probability that a question is addressed. There are none if too few outcomes were known."""
    record_predictions(request.study, UPTAKE, request.study.cohorts(request.cutoff))


def show_seals(study: StudyFolder, seals: Sequence[Seal]) -> Metadata:
    rows = [seal.model_dump(include=set(tables.SEAL_ENTRIES.columns)) for seal in seals]
    return summarised(pl.DataFrame(rows, schema=tables.SEAL_ENTRIES.schema)) | {"ledger_head": study.ledger.head}


@forecast_asset(tables.SEAL_ENTRIES, ["predictions"], Stored(partial(find_seals, UPTAKE), show_seals))
def seal(request: Request) -> None:
    """SHA-256 digests of all that went into each forecast, chained into the ledger. Sealed data is write-once."""
    request.study.require_sealed_settings()
    for cohort in request.study.cohorts(request.cutoff):
        seal_cohort(request.study, UPTAKE, cohort)
