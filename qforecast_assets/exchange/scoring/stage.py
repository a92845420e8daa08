"""`score`: loading a model and a past window for any questions."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import NoTrainingError, QforecastError, UnavailableError
from qforecast_assets.common.http import without_retries
from qforecast_assets.common.reading.reader import read_frame
from qforecast_assets.exchange.imports.question_file import (
    LAYOUT,
    evidence_of,
    read_question_rows,
    refuse_repeated_ids,
    validated_questions,
    with_days,
)
from qforecast_assets.exchange.scoring.attention import attention_scores, view_on
from qforecast_assets.exchange.scoring.doubts import doubts
from qforecast_assets.exchange.scoring.intervals import with_interval
from qforecast_assets.exchange.scoring.novelty import measure_of_novelty, too_short, unusual
from qforecast_assets.exchange.scoring.standing import with_standing
from qforecast_assets.exchange.scoring.surroundings import with_surroundings
from qforecast_assets.forecasting.features.feature import Asked
from qforecast_assets.forecasting.features.featurise import features_for, featurise, need_embedder
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.forecasting.predictions.plugin import load_classifier
from qforecast_assets.forecasting.questions.source_papers import dated_sources
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.subfield_inference import with_subfields
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE
from qforecast_assets.study.rules import subfields_obstacle
from qforecast_assets.study.sealed import has_census
from qforecast_assets.study.settings import GROWTH, Settings
from qforecast_assets.targets.models import lacking, open_model
from qforecast_assets.targets.target import TARGETS
from qforecast_assets.targets.uptake.feature_table import open_coder, study_features
from qforecast_assets.targets.uptake.inputs import kept_training
from qforecast_assets.targets.uptake.models import headline_for
from qforecast_assets.targets.uptake.training.eligibility import needs_published_labels
from qforecast_assets.targets.uptake.training.shortfall import why_too_few
from qforecast_assets.targets.uptake.training.stage import (
    too_few,
    training_outcomes,
    training_rows,
    with_features_added,
)

log = logging.getLogger("qforecast")
Questions = str | Sequence[str] | Path | pl.DataFrame
UNSCORED = dict.fromkeys(["probability", "probability_low", "probability_high"], pl.Float64()) | {
    "reasons": pl.List(pl.String),
    "unusual": pl.String(),
    "too_short": pl.Boolean(),
}
TREND = ["trend", "near_per_year", "share_per_year"]


def default_model(settings: Settings) -> str:
    """One that searches as the study's labels do. A study with lsa has chosen to download nothing."""
    best = headline_for(settings.candidates, is_offline=False)
    return headline_for(settings.candidates, is_offline=settings.embedder == "lsa" and best not in settings.models)


def choose_models(study: StudyFolder, name: str | None) -> tuple[str, str]:
    """Of uptake and of attention. A plug-in forecasts each outcome that has its columns."""
    uptake = default_model(study.settings)
    if name is None or name not in study.settings.plugins.models or not study.settings.attention:
        return name or uptake, GROWTH
    columns = load_classifier(study.plugin("models", name))[1]
    if lacking(study, TARGETS[ATTENTION], columns):
        return name, GROWTH
    return uptake if lacking(study, TARGETS[UPTAKE], columns) else name, name


def score_questions(
    study: StudyFolder,
    questions: Questions,
    as_of: date | None,
    name: str | None,
    allow_stale: bool,
    **defaults: str | None,
) -> pl.DataFrame:
    """docs/scoring.md has the columns."""
    study.require_sealed_settings()
    name, rising_name = choose_models(study, name)
    model = open_model(study, TARGETS[UPTAKE], name)
    origin = questions if isinstance(questions, Path) else "The input"
    table = with_days(validated_questions(as_table(questions, **defaults), study.field, origin), "cutoff", origin)
    refuse_repeated_ids(table, origin)
    day, past_end = choose_day(study.complete_through, table, as_of, allow_stale)
    if obstacle := subfields_obstacle(study, day):
        raise QforecastError(f"No question can be scored as of {day}: {obstacle}.")

    view = view_on(study, past_end)
    literature = Literature(study)
    past = literature.kept_past(past_end)
    evidence = dated_sources(evidence_of(table, origin), literature, day, origin, "Remove it.")
    queries = table["query"]
    table = with_subfields(table, past).select("question_id", "subfield", "source", "question")
    doubted = table.with_columns(queries, doubts(table, past, view.window.everything))
    standing, sources = with_standing(study, view, doubted, evidence)
    is_sound = standing["doubt"].is_null()
    attention = None
    if study.settings.attention:
        # A query that the user gave is counted whatever the question's words are.
        is_counted = is_sound | queries.is_not_null()
        attention = attention_scores(study, view, standing, sources, rising_name).filter(is_counted)
    try:
        scored, cutoffs = uptake_scores(study, model, Asked(table, evidence, past, None, open_coder(study)), day)
    except NoTrainingError as error:
        # A question far from every paper has no attention forecast, and is told so also without the published set.
        forecast = 0 if attention is None else attention["rising_probability"].count()
        if is_sound.any() and (attention is None or not (forecast or needs_published_labels(study))):
            raise
        which = "an attention forecast, and no" if forecast else "no"
        log.warning("There is %s probability of uptake. %s", which, error)
        scored, cutoffs = table.with_columns(pl.lit(None, kind).alias(column) for column, kind in UNSCORED.items()), []
    scored = with_surroundings(scored, past).hstack(standing.drop(*table.columns, "query"))
    scored = scored.with_columns(pl.when(is_sound).then(pl.col(*UNSCORED, *TREND)).name.keep())
    if attention is not None:
        scored = scored.join(attention, on="question_id", how="left", maintain_order="left")
    return scored.with_columns(
        model=pl.lit(name),
        trained_on=pl.lit(training_instrument(study.settings)),
        training_cutoffs=pl.lit(cutoffs, pl.List(pl.Date)),
        as_of=day,
        corpus_through=past_end,
        stale=past_end < day,
    )


def uptake_scores(study: StudyFolder, model: Model, asked: Asked, day: date) -> tuple[pl.DataFrame, list[date]]:
    """Each question's probability and reasons, and the cutoffs that the model was trained on."""
    # Opening an embedder can mean fitting it, which is lost time if there are no labels.
    require_labels(study, day)
    wanted = model.inputs | {measure_of_novelty(model.inputs)}
    features = features_for(study_features(study), wanted)
    space = space_at(study, day) if need_embedder(features) else None
    training = with_features_added(study, training_rows(study, day, space, wanted), wanted)
    described = asked.questions.drop("question_id")
    rows = featurise(replace(asked, space=space), features.values()).hstack(described)
    known = kept_training(study, training)
    scored = rows.select(
        "question_id",
        *with_interval(model, known, rows),
        *described,
        model.fit(known).reasons(rows),
        unusual(rows, training),
        too_short(rows, training),
    )
    return scored, training["train_cutoff"].unique().sort().to_list()


def as_table(questions: Questions, **defaults: str | None) -> pl.DataFrame:
    if isinstance(questions, Path):
        table = read_question_rows(questions)
    elif isinstance(questions, pl.DataFrame):
        table = read_frame(questions, LAYOUT)
    else:
        texts = [questions] if isinstance(questions, str) else list(questions)
        table = read_frame(pl.DataFrame({"question": pl.Series(texts, dtype=pl.String)}), LAYOUT)
    return table.with_columns(pl.col(name).fill_null(value) for name, value in defaults.items() if value)


def choose_day(complete: date | None, table: pl.DataFrame, as_of: date | None, allow_stale: bool) -> tuple[date, date]:
    """The day of the forecast, and the end of its past window."""
    cutoffs = table["cutoff"].drop_nulls().unique().to_list()
    if complete is None:
        raise QforecastError("The study has no papers yet. Run `qforecast ingest` first.")
    # Scoring old questions as of today would let their outcomes in.
    if as_of is None and len(cutoffs) > 1:
        raise QforecastError("The questions have different cutoffs. Give --as-of, or `import` them to backtest each.")
    day = as_of or (cutoffs[0] if cutoffs else complete)
    if day > complete and not allow_stale:
        raise QforecastError(
            f"The corpus is complete only through {complete}. "
            f"Ingest later papers, or pass --allow-stale to score as of {day}."
        )
    return day, min(day, complete)


def space_at(study: StudyFolder, day: date) -> Space:
    space = open_space(study)
    if space.fitted_through and day < space.fitted_through:
        raise QforecastError(
            f"The embedder was fitted on papers up to {space.fitted_through}, after {day}. Use a later day, or v4."
        )
    return space


def require_labels(study: StudyFolder, day: date) -> None:
    if needs_published_labels(study):
        from qforecast_assets.exchange.imports.published import import_published

        try:
            # A run that left a census and no labels has waited for the service already, and a question should not.
            with without_retries() if has_census(study) else nullcontext():
                log.info("\n".join(import_published(study)))
        except UnavailableError as error:
            raise NoTrainingError(str(error)) from None
    if too_few(outcomes := training_outcomes(study, day)):
        raise NoTrainingError(why_too_few(study, outcomes, day))
