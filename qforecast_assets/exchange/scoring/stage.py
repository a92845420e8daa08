"""`score`, for the command and for Python."""

import logging
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import read_frame
from qforecast_assets.exchange.imports.question_file import (
    LAYOUT,
    evidence_of,
    read_question_rows,
    refuse_repeated_ids,
    validated_questions,
    with_days,
)
from qforecast_assets.exchange.scoring.fitted import fitted
from qforecast_assets.exchange.scoring.novelty import unusual
from qforecast_assets.exchange.scoring.surroundings import with_surroundings
from qforecast_assets.forecasting.features.featurise import FROM_EMBEDDER, featurise
from qforecast_assets.forecasting.predictions.reasons import reasons_for
from qforecast_assets.forecasting.predictions.recipes import MODELS, inputs_of
from qforecast_assets.forecasting.questions.source_papers import dated_sources
from qforecast_assets.forecasting.training.eligibility import MIN_OF_EACH_OUTCOME, needs_published_labels
from qforecast_assets.forecasting.training.stage import too_few, training_rows
from qforecast_assets.literature.corpus.past import Past
from qforecast_assets.literature.corpus.subfield_inference import with_subfields
from qforecast_assets.literature.embeddings.space import Space, open_space
from qforecast_assets.literature.papers.arxiv.earlier_versions import fetch_earlier_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument

log = logging.getLogger("qforecast")
Questions = str | Sequence[str] | Path | pl.DataFrame


def score(
    questions: Questions,
    study: str | Path = ".",
    *,
    as_of: date | str | None = None,
    model: str = "v4",
    allow_stale: bool = False,
    subfield: str | None = None,
    source: str | None = None,
) -> pl.DataFrame:
    """The probability that later papers take each question up, with its reasons. docs/scoring.md has the columns.

    `questions` is a text, a list of texts, a Polars frame with a `question` column, or the Path of a file.
    Raises QforecastError, with the cause and the remedy, for bad input or a day that the rules forbid.
    """
    opened = StudyFolder(study)
    opened.require_sealed_settings()
    if model not in MODELS:
        raise QforecastError(f"No model is called {model!r}. Choose from {', '.join(MODELS)}.")
    origin = questions if isinstance(questions, Path) else "The input"
    table = as_table(questions, subfield=subfield, source=source)
    table = with_days(validated_questions(table, opened.field, origin), "cutoff", origin)
    refuse_repeated_ids(table, origin)
    day, past_end = choose_day(opened, table, parse_cutoff(str(as_of)) if as_of else None, allow_stale)

    wanted = inputs_of(MODELS[model]) | {"coverage"}
    space = space_at(opened, day) if wanted & {*FROM_EMBEDDER} else None
    training = training_at(opened, day, space, wanted)
    fetch_earlier_versions(opened, past_end)
    past = Past(opened, past_end)
    table = with_subfields(table, past)
    evidence = dated_sources(evidence_of(table, origin), past.literature.publication_dates, day, origin, "Remove it.")
    table = table.select("question_id", "subfield", "source", "question")
    rows = table.join(featurise(table, evidence, past, space, wanted), on="question_id", maintain_order="left")

    forecaster = fitted(opened, model, training)
    scored = rows.select(
        "question_id",
        pl.Series("probability", forecaster.probability(rows)),
        *table.drop("question_id"),
        reasons_for(forecaster, rows),
        unusual(rows, training),
    )
    return with_surroundings(scored, past).with_columns(
        model=pl.lit(model),
        trained_on=pl.lit(training_instrument(opened.settings)),
        training_cutoffs=pl.lit(training["train_cutoff"].unique().sort().to_list(), pl.List(pl.Date)),
        as_of=day,
        corpus_through=past_end,
        stale=past_end < day,
    )


def as_table(questions: Questions, **defaults: str | None) -> pl.DataFrame:
    if isinstance(questions, Path):
        table = read_question_rows(questions)
    elif isinstance(questions, pl.DataFrame):
        table = read_frame(questions, LAYOUT)
    else:
        texts = [questions] if isinstance(questions, str) else list(questions)
        table = read_frame(pl.DataFrame({"question": pl.Series(texts, dtype=pl.String)}), LAYOUT)
    return table.with_columns(pl.col(name).fill_null(value) for name, value in defaults.items() if value)


def choose_day(study: StudyFolder, table: pl.DataFrame, as_of: date | None, allow_stale: bool) -> tuple[date, date]:
    """The day of the forecast, and the end of its past window."""
    complete, cutoffs = study.complete_through, table["cutoff"].drop_nulls().unique().to_list()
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


def training_at(study: StudyFolder, day: date, space: Space | None, wanted: set[str]) -> pl.DataFrame:
    if needs_published_labels(study):
        from qforecast_assets.exchange.imports.published import import_published

        log.info("\n".join(import_published(study)))
    training = training_rows(study, day, space, wanted)
    if too_few(training):
        instrument = training_instrument(study.settings)
        ends = [e.window_end for (_, name), e in study.ledger.labellings().items() if name == instrument and e.closed]
        remedy = "Add an earlier cutoff and `run`."
        if later := min((end for end in ends if end > day), default=None):
            remedy = f"More have by `--as-of {later}{' --allow-stale' * (not study.covers(later))}`."
        raise QforecastError(
            f"Only {len(training)} {instrument} labels had closed by {day}, and a model needs "
            f"{MIN_OF_EACH_OUTCOME} of each outcome. {remedy}"
        )
    return training
