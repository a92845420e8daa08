"""From a cutoff's past window to its seal."""

from functools import partial

import dagster as dg
import polars as pl

from qforecast_assets.exchange.imports.published import import_published
from qforecast_assets.forecasting.questions.stage import record_questions
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.stage import record_past
from qforecast_assets.literature.embeddings.stage import embed_cutoff
from qforecast_assets.orchestration.admission import admit_cutoffs
from qforecast_assets.orchestration.agenda import FORECAST
from qforecast_assets.orchestration.assets.by_cutoff import Request, cutoff_asset
from qforecast_assets.orchestration.assets.headlines import forecast_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, describe, whole
from qforecast_assets.orchestration.assets.state import not_done
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME, require_forecastable
from qforecast_assets.study.storage import tables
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


@forecast_asset(tables.CORPUS, ["papers"])
def corpus(request: Request) -> Metadata:
    """The papers of each subfield in the past window, each in the version that was current at the cutoff."""
    study, cutoff = request.study, request.cutoff
    admit_cutoffs(study, [cutoff])
    members = record_past(study, cutoff)
    return whole(members.group_by("subfield", maintain_order=True).len("papers"), len(members))


@forecast_asset(tables.EMBEDDINGS, ["corpus"])
def embeddings(request: Request) -> Metadata:
    """A vector for every paper of the past window. Each text is embedded once, into the shared cache."""
    study, cutoff = request.study, request.cutoff
    if study.settings.cluster.executor == "celery":
        from qforecast_assets.orchestration.cluster.worker import share_embedding

        share_embedding(study, cutoff)
    counts = study.store.write(tables.EMBEDDINGS, [cutoff], embed_cutoff(study, cutoff), cutoff=cutoff)
    return whole(counts, int(counts["papers"].sum()))


@forecast_asset(tables.QUESTIONS, ["corpus", "imports"])
def questions(request: Request) -> Metadata:
    """Questions drawn from the past window alone, each with its evidence, and any that were imported."""
    study, cutoff = request.study, request.cutoff
    record_questions(study, cutoff)
    return describe(*(study.store.read(tables.QUESTIONS, cohort.key) for cohort in study.cohorts(cutoff)))


@forecast_asset(tables.FEATURE_TABLE, ["embeddings", "questions"])
def features(request: Request) -> Metadata:
    """What was known about each question at the cutoff: coverage, momentum, wording and surroundings."""
    study, past = request.study, Literature(request.study).recorded_past(request.cutoff)
    return describe(*(record_features(study, cohort, past) for cohort in study.forecast_cohorts(request.cutoff)))


@forecast_asset(tables.TRAINING_ROWS, ["closed_outcomes", "embeddings"], trains=True)
def training_set(request: Request) -> Metadata:
    """Every question whose outcome window had closed by the cutoff, with its features and final label."""
    study, cutoff = request.study, request.cutoff
    require_forecastable(study, cutoff)
    if needs_published_labels(study):
        import_published(study)
    frames = [record_training_set(study, cohort) for cohort in study.forecast_cohorts(cutoff)]
    rows = pl.concat([tables.TRAINING_ROWS.empty(), *frames])
    cohorts = rows.group_by("question_set", "train_cutoff", "train_set", "instrument", maintain_order=True)
    summary = cohorts.agg(questions=pl.len(), rate=pl.col("addressed").mean())
    return (not_done("no outcome window had closed by this cutoff") if rows.is_empty() else {}) | whole(
        summary, len(rows)
    )


@forecast_asset(tables.PREDICTIONS, ["features", "training_set"])
def predictions(request: Request) -> Metadata:
    """Each model's probability that a question is addressed. There are none if too few outcomes were known."""
    study, cutoff = request.study, request.cutoff
    record_predictions(study, UPTAKE, study.cohorts(cutoff))
    parts = [part for part in study.store.parts(tables.PREDICTIONS) if f"/{cutoff}," in part]
    rows = study.store.read_parts(tables.PREDICTIONS, parts)
    rows = rows.filter(
        pl.col("trained_on").is_in([name for name in set(rows["trained_on"]) if Instrument(name).is_judged])
    )
    if rows.is_empty():
        why = f"no forecast, as fewer than {MIN_OF_EACH_OUTCOME} questions of one outcome had closed by this cutoff"
        return not_done(f"{why}. Its questions are sealed all the same, and train later cutoffs") | describe()
    model = UPTAKE.headline(set(rows["model"]))
    own = rows.filter(model=model).sort(pl.col("trained_on") != training_instrument(study.settings))
    words = forecast_in_words(study, own.unique(["question_set", "question_id"], keep="first"), UPTAKE.event)
    return words | {"dagster/row_count": len(rows), "models": ", ".join(UPTAKE.by_rank(set(rows["model"])))}


@forecast_asset(tables.SEAL_ENTRIES, ["predictions"])
def seal(request: Request) -> Metadata:
    """SHA-256 digests of all that went into each forecast, chained into the ledger. Sealed data is write-once."""
    study, cutoff = request.study, request.cutoff
    study.require_sealed_settings()
    for cohort in study.cohorts(cutoff):
        seal_cohort(study, UPTAKE, cohort)
    columns = set(tables.SEAL_ENTRIES.columns)
    seals = [entry.model_dump(include=columns) for entry in study.ledger.seals() if entry.cutoff == cutoff]
    return whole(pl.DataFrame(seals, schema=tables.SEAL_ENTRIES.schema)) | {"ledger_head": study.ledger.head}
