"""From a cutoff's past window to its seal."""

from datetime import date

import dagster as dg
import polars as pl

from qforecast_assets.forecasting.features.featurise import record_features
from qforecast_assets.forecasting.predictions.stage import record_predictions
from qforecast_assets.forecasting.questions.generate import generate_questions
from qforecast_assets.forecasting.seal.stage import seal_cohort
from qforecast_assets.forecasting.training.eligibility import needs_published_labels
from qforecast_assets.forecasting.training.stage import record_training_set
from qforecast_assets.literature.corpus.past import RecordedPast, record_past
from qforecast_assets.literature.embeddings.space import embed_past
from qforecast_assets.orchestration.agenda import require_forecastable, unsealed_models
from qforecast_assets.orchestration.assets.by_cutoff import (
    Metadata,
    column_schema,
    cutoff_asset,
    describe,
    in_backfill,
    preview,
)
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables

Context = dg.AssetExecutionContext

closed_outcomes = dg.AssetSpec(
    "closed_outcomes",
    deps=["imports"],
    group_name="inputs",
    metadata=column_schema(tables.LABELS),
    description="The final labels of earlier cutoffs, ours or imported. It stands for the edge from `labels` "
    "back to `training_set`, which Dagster would reject as a cycle.",
)


def forecast_cohorts(study: StudyFolder, cutoff: date) -> list[Cohort]:
    """Bundles bring their own forecasts."""
    imports = study.ledger.imports()
    return [c for c in study.cohorts(cutoff) if c not in imports or imports[c].purpose != "bundle"]


@cutoff_asset(tables.CORPUS, ["papers"], "forecast")
def corpus(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """The papers of each subfield in the past window, each in the version that was current at the cutoff."""
    study.require_sealed_settings()
    require_forecastable(study, cutoff)
    if cutoff not in study.cutoffs:
        study.add_cutoff(cutoff)
    members = record_past(study, cutoff)
    return describe(members, preview=preview(members.group_by("subfield", maintain_order=True).len("papers"), 50))


@cutoff_asset(tables.EMBEDDINGS, [corpus], "forecast")
def embeddings(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """A vector for every paper of the past window. Each text is embedded once, into the shared cache."""
    if study.settings.cluster.executor == "celery":
        from qforecast_assets.orchestration.cluster.worker import share_embedding

        share_embedding(study, cutoff)
    counts = study.store.write(
        tables.EMBEDDINGS, [cutoff], embed_past(study, RecordedPast(study, cutoff)), cutoff=cutoff
    )
    return describe(counts) | {"dagster/row_count": counts["papers"].sum()}


@cutoff_asset(tables.QUESTIONS, [corpus, "imports"], "forecast")
def questions(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """Questions drawn from the past window alone, each with its evidence, and any that were imported."""
    if Cohort(cutoff) in study.cohorts(cutoff):
        generate_questions(study, RecordedPast(study, cutoff))
    return describe(*(study.store.read(tables.QUESTIONS, cohort.key) for cohort in study.cohorts(cutoff)))


@cutoff_asset(tables.FEATURE_TABLE, [embeddings, questions], "forecast")
def features(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """What was known about each question at the cutoff: coverage, momentum, wording and surroundings."""
    past = RecordedPast(study, cutoff)
    return describe(*(record_features(study, cohort, past) for cohort in forecast_cohorts(study, cutoff)))


@cutoff_asset(tables.TRAINING_ROWS, [closed_outcomes, embeddings], "forecast")
def training_set(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """Every question whose outcome window had closed by the cutoff, with its features and final label."""
    require_forecastable(study, cutoff)
    if needs_published_labels(study):
        from qforecast_assets.exchange.imports.published import import_published

        import_published(study)
    if in_backfill(context):
        from qforecast_assets.orchestration.launch import catch_up

        catch_up(context.instance, study, cutoff)
    frames = [record_training_set(study, cohort) for cohort in forecast_cohorts(study, cutoff)]
    rows = pl.concat([tables.TRAINING_ROWS.empty(), *frames])
    cohorts = rows.group_by("question_set", "train_cutoff", "train_set", "instrument", maintain_order=True)
    return describe(cohorts.agg(questions=pl.len(), rate=pl.col("addressed").mean())) | {"dagster/row_count": len(rows)}


@cutoff_asset(tables.PREDICTIONS, [features, training_set], "forecast")
def predictions(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """Each model's probability that a question is addressed. There are none if too few outcomes were known."""
    for cohort in study.cohorts(cutoff):
        record_predictions(study, cohort)
    parts = [part for part in study.store.parts(tables.PREDICTIONS) if f"/{cutoff}," in part]
    rows = study.store.read_parts(tables.PREDICTIONS, parts)
    return describe(rows.sort("probability", descending=True))


@cutoff_asset(tables.SEAL_ENTRIES, [predictions], "forecast")
def seal(context: Context, study: StudyFolder, cutoff: date) -> Metadata:
    """SHA-256 digests of all that went into each forecast, chained into the ledger. Sealed data is write-once."""
    study.require_sealed_settings()
    for cohort in study.cohorts(cutoff):
        if unsealed_models(study, cohort):
            seal_cohort(study, cohort)
    columns = set(tables.SEAL_ENTRIES.columns)
    seals = [entry.model_dump(include=columns) for entry in study.ledger.seals() if entry.cutoff == cutoff]
    return describe(pl.DataFrame(seals, schema=tables.SEAL_ENTRIES.schema), ledger_head=study.ledger.head)
