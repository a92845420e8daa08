"""Adding a question set to a study. A file enters the ledger whole or not at all."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.exchange.imports.forecasts import (
    choose_forecasts,
    describe_unused,
    seal_outside,
    with_probabilities,
)
from qforecast_assets.exchange.imports.given_labels import (
    instrument_of,
    labels_are_new,
    record_given_labels,
    with_labels,
)
from qforecast_assets.exchange.imports.known_sets import of_known_set, require_same_questions
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.own_sets import import_on_own_set
from qforecast_assets.exchange.imports.question_file import (
    evidence_of,
    read_question_rows,
    refuse_repeated_ids,
    validated_questions,
    with_days,
)
from qforecast_assets.forecasting.questions.source_papers import dated_sources
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.subfield_inference import with_subfields
from qforecast_assets.study.cohort import GENERATED, TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Import
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.settings import PUBLISHED_HORIZON_YEARS
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_targets

MAX_CUTOFFS = 200


def set_name(path: Path, given: str | None, taken: Collection[str] = ()) -> str:
    name = (
        (given or "").lower()
        or re.sub(r"[^a-z0-9_-]+", "_", path.name.partition(".")[0].lower()).strip("_-")[:40]
        or "imported"
    )
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) or name in (GENERATED, TWINS, *taken):
        raise QforecastError(f"{name!r} cannot name a question set. Give --name up to 40 of a-z, 0-9, _ and -.")
    return name


def import_file(study: StudyFolder, path: Path, options: Options) -> list[str]:
    """Returns what was done, a line for each cohort."""
    study.require_sealed_settings()
    if options.name and options.name.lower() in own_set_names(study):
        return import_on_own_set(study, path, options.name.lower(), options)
    name, table = set_name(path, options.name, own_set_names(study)), read_question_rows(path)
    table = with_days(table, "cutoff", path, options.cutoff)
    known = [cohort for cohort in study.ledger.imports() if cohort.question_set == name]
    has_questions = table["question"].count() > 0 and not (known and table["cutoff"].count() == 0)
    if table["question"].count():
        table = validated_questions(table, study.field, path)
    if not has_questions:
        table = of_known_set(table, [study.store.read(tables.QUESTIONS, cohort.key) for cohort in known], path)
    refuse_rows(table, path, pl.col("cutoff").is_null(), "cutoff", "Give every row one, or pass --cutoff.")
    refuse_repeated_ids(table, path, "cutoff")
    if table["cutoff"].n_unique() > MAX_CUTOFFS:
        raise QforecastError(f"{path} has more than the limit of {MAX_CUTOFFS} different cutoffs.")
    # With no window end given, the longer guess is the one that cannot leak.
    table = with_labels(
        table, path, options.horizon_years or max(study.settings.horizon_years, PUBLISHED_HORIZON_YEARS)
    )
    instrument = instrument_of(study, table, path, options.instrument)
    target, models = choose_forecasts(study, table, path, options, has_questions)
    table, is_judged = with_probabilities(table, path, models), target.instrument(study.settings).is_judged
    if instrument and not is_judged:
        raise QforecastError(f"{path} has labels, but {target.name} is counted here. Leave out their column.")
    if not (has_questions or models or instrument):
        raise QforecastError(f"{path} has no questions, labels or probabilities.")

    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.store.transaction():
        cohorts = {
            Cohort(day, name): rows
            for (day,), rows in table.sort("cutoff", "question_id").group_by("cutoff", maintain_order=True)
        }
        new = {
            cohort: prepare(study, cohort, rows, path, bool(models) and is_judged) for cohort, rows in cohorts.items()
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
            if sealed := seal_outside(study, target, cohort, rows, models):
                done.append(sealed)
            report.append(f"{cohort}: {'; '.join(done) or 'nothing new'}.")
    if options.train:
        study.add_to_setting("train_on_sets", name)
        report.append(f"{name} is in train_on_sets, so its labels will train later cutoffs.")
    return report + describe_unused(table, models)


def prepare(
    study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, path: Path, has_forecasts: bool
) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """The cohort's questions and evidence, or None if the study has them already."""
    if study.ledger.is_withdrawn(cohort):
        raise QforecastError(f"{cohort} was withdrawn. Give another --name or cutoff, or use `withdraw --undo`.")
    evidence = dated_sources(evidence_of(rows, path), Literature(study), cohort.cutoff, path, "Remove it.")
    if cohort in study.ledger.imports():
        stored = (study.store.read(table, cohort.key) for table in (tables.QUESTIONS, tables.EVIDENCE))
        require_same_questions(cohort, rows, evidence, *stored)
        return None
    if rows["addressed"].count() == 0 and not has_forecasts and study.too_early(cohort.cutoff):
        require_forecastable(study, cohort.cutoff)
    past = Literature(study).past(min(cohort.cutoff, study.complete_through or cohort.cutoff))
    return with_subfields(rows, past).with_columns(generator=pl.lit("imported"), prompt_version=None), evidence


def record_import(
    study: StudyFolder,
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


def own_set_names(study: StudyFolder) -> set[str]:
    """The sets that the study draws, or has drawn."""
    sealed = {seal.cohort for seal in study.ledger.all_seals()} - set(study.ledger.imports())
    drawn = {name for t in all_targets() if not t.off_because(study.settings) for name in t.drawn_sets(study)}
    return study.settings.own_sets | drawn | {cohort.question_set for cohort in sealed}
