"""Adding a question set to a study. A file enters the ledger whole or not at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

import polars as pl

from qforecast_assets.corpus.literature import Literature
from qforecast_assets.corpus.past import Past
from qforecast_assets.errors import QforecastError
from qforecast_assets.imports.forecasts import seal_outside, with_forecasts
from qforecast_assets.imports.given_labels import instrument_of, labels_are_new, record_given_labels, with_labels
from qforecast_assets.imports.placing import with_subfields
from qforecast_assets.imports.question_file import (
    LAYOUT,
    checked_questions,
    evidence_of,
    read_question_rows,
    refuse_repeated_ids,
    with_days,
)
from qforecast_assets.inputs.reader import refuse_rows
from qforecast_assets.seal.sealing import digests_of
from qforecast_assets.storage import tables
from qforecast_assets.storage.entries import Import
from qforecast_assets.study.agenda import require_forecastable
from qforecast_assets.study.cohort import GENERATED, TWINS, Cohort
from qforecast_assets.study.folder import Study
from qforecast_assets.study.settings import PUBLISHED_HORIZON_YEARS

MAX_CUTOFFS = 200


@dataclass(frozen=True)
class Options:
    name: str | None = None
    instrument: str | None = None
    cutoff: date | None = None
    horizon_years: int | None = None
    forecasts: Sequence[str] = ()


def set_name(path: Path, given: str | None) -> str:
    name = given or re.sub(r"[^a-z0-9_-]+", "_", path.name.partition(".")[0].lower()).strip("_-")[:40] or "imported"
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) or name in (GENERATED, TWINS):
        raise QforecastError(f"{name!r} cannot name a question set. Give --name up to 40 of a-z, 0-9, _ and -.")
    return name


def import_file(study: Study, path: Path, options: Options) -> list[str]:
    """Returns what was done, a line for each cohort."""
    study.require_sealed_settings()
    name, table = set_name(path, options.name), read_question_rows(path)
    table = with_days(table, "cutoff", path, options.cutoff)
    known = [cohort for cohort in study.ledger.imports() if cohort.question_set == name]
    has_questions = table["question"].count() > 0 and not (known and table["cutoff"].count() == 0)
    table = checked_questions(table, study.field, path) if has_questions else of_known_set(study, table, known, path)
    refuse_rows(table, path, pl.col("cutoff").is_null(), "cutoff", "Give every row one, or pass --cutoff.")
    refuse_repeated_ids(table, path, "cutoff")
    if table["cutoff"].n_unique() > MAX_CUTOFFS:
        raise QforecastError(f"{path} has more than the limit of {MAX_CUTOFFS} different cutoffs.")
    # With no window end given, the longer guess is the one that cannot leak.
    table = with_labels(
        table, path, options.horizon_years or max(study.settings.horizon_years, PUBLISHED_HORIZON_YEARS)
    )
    instrument = instrument_of(table, path, options.instrument)
    table, models = with_forecasts(table, path, options.forecasts, has_questions)
    if not (has_questions or models or instrument):
        raise QforecastError(f"{path} has no questions, labels or probabilities.")

    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.store.transaction():
        cohorts = {
            Cohort(day, name): rows
            for (day,), rows in table.sort("cutoff", "question_id").group_by("cutoff", maintain_order=True)
        }
        new = {
            cohort: prepare(study, cohort, rows, path, bool(models))
            for cohort, rows in cohorts.items()
            if has_questions
        }
        to_label = [
            cohort for cohort, rows in cohorts.items()
            if instrument and rows["addressed"].count() and labels_are_new(study, cohort, rows, instrument)
        ]  # fmt: skip
        report = []
        for cohort, rows in cohorts.items():
            done = []
            if prepared := new.get(cohort):
                record_import(study, cohort, *prepared, "training" if cohort in to_label else "forecast", path.name)
                done.append(
                    f"{len(rows)} questions" + ("" if cohort in to_label else ", which `run` will forecast and label")
                )
            if instrument and cohort in to_label:
                record_given_labels(study, cohort, rows, instrument)
                done.append(f"{instrument} labels, which can train cutoffs from {rows['window_end'][0]} on")
            if seal_outside(study, cohort, rows, models):
                done.append(f"sealed the outside forecast(s) {', '.join(models)}")
            report.append(f"{cohort}: {'; '.join(done) or 'nothing new'}.")
    unused = [column for column in table.columns if column not in [*LAYOUT.columns, *models, "_row"]]
    return report + [f"Columns not used: {', '.join(unused)}. --forecast COLUMN seals one as a forecast."] * bool(
        unused
    )


def of_known_set(study: Study, table: pl.DataFrame, known: Sequence[Cohort], path: Path) -> pl.DataFrame:
    """Rows of labels or probabilities for questions that were imported before."""
    if not known:
        raise QforecastError(f"{path} has no column `question`. To add it to an imported set, give that set's --name.")
    stored = pl.concat(study.store.read(tables.QUESTIONS, cohort.key)["cutoff", "question_id"] for cohort in known)
    keys = ["question_id", *["cutoff"] * (table["cutoff"].count() > 0)]
    matched = table.join(stored.with_columns(_cutoff="cutoff").select(*keys, "_cutoff"), on=keys, how="left")
    refuse_rows(matched, path, pl.col("_cutoff").is_null(), "question_id", "The set has no such question.")
    refuse_rows(matched, path, pl.col("_row").is_duplicated(), "question_id", "Several cutoffs have it. Give --cutoff.")
    matched = matched.with_columns(cutoff="_cutoff").drop("_cutoff")
    absent = stored.join(matched, on="cutoff", how="semi").join(matched, on=["cutoff", "question_id"], how="anti")
    if len(absent):
        raise QforecastError(f"{path} has no row for {absent['question_id'][0]}. It must cover its whole cohort.")
    return matched


def prepare(
    study: Study, cohort: Cohort, rows: pl.DataFrame, path: Path, has_forecasts: bool
) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """The cohort's questions and evidence, or None if the study has them already."""
    if cohort in study.ledger.imports():
        columns = ["question_id", "question"]
        if not study.store.read(tables.QUESTIONS, cohort.key)[columns].equals(rows[columns]):
            raise QforecastError(f"The study already has other questions as {cohort}. Give these another --name.")
        return None
    unlabelled = rows["addressed"].count() == 0
    if unlabelled and not has_forecasts and study.too_early(cohort.cutoff):
        require_forecastable(study, cohort.cutoff)
    dates = Literature(study).publication_dates
    evidence = evidence_of(rows, path).join(dates, on="paper_id", how="left", maintain_order="left")
    for question, paper in evidence.filter(unlabelled, pl.col("published").fill_null(earliest_by_id()) > cohort.cutoff)[
        "question_id", "paper_id"
    ].rows():
        raise QforecastError(f"{path}: {question} rests on {paper}, which appeared after its cutoff. Remove it.")
    past = Past(study, min(cohort.cutoff, study.complete_through or cohort.cutoff))
    return with_subfields(rows, past).with_columns(generator=pl.lit("imported"), prompt_version=None), evidence


def earliest_by_id() -> pl.Expr:
    """For a paper that the corpus lacks. An arXiv id gives the month of announcement, some weeks after submission."""
    month = pl.col("paper_id").str.extract(r"^(?:[a-z.-]+/)?(\d\d[01]\d)(?:\.\d{4,5}|\d{3})$")
    return (month + "01").str.to_date("%y%m%d", strict=False).dt.offset_by("-1mo")


def record_import(
    study: Study,
    cohort: Cohort,
    questions: pl.DataFrame,
    evidence: pl.DataFrame,
    purpose: Literal["forecast", "training", "bundle"],
    file: str,
) -> None:
    for table, frame in ((tables.QUESTIONS, questions), (tables.EVIDENCE, evidence)):
        study.store.write(table, cohort.key, frame, (), **cohort.columns)
    digests = digests_of(study, [(tables.QUESTIONS, cohort.key), (tables.EVIDENCE, cohort.key)])
    entry = Import(cutoff=cohort.cutoff, question_set=cohort.question_set, purpose=purpose, file=file, digests=digests)
    study.ledger.append([entry])
