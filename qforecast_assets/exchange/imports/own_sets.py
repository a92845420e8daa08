"""Someone else's probabilities on questions that the study drew itself."""

from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.exchange.imports.forecasts import (
    choose_forecasts,
    describe_unused,
    seal_outside,
    with_probabilities,
)
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.question_file import read_question_rows, refuse_repeated_ids, with_days
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import Target, all_targets


def import_on_own_set(study: StudyFolder, path: Path, name: str, options: Options) -> list[str]:
    table = with_days(read_question_rows(path), "cutoff", path, options.cutoff)
    target, columns = choose_forecasts(study, table, path, options, table["question"].count() > 0)
    if not columns or table["addressed"].count() or options.instrument or options.train:
        raise QforecastError(
            f"{name!r} is one of the study's own question sets, which takes only probabilities. Name their column "
            "with --forecast or, for other questions or for labels, give another --name."
        )
    refuse_rows(table, path, pl.col("cutoff").is_null(), "cutoff", "Give every row one, or pass --cutoff.")
    report = []
    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.store.transaction():
        for (cutoff,), rows in table.sort("cutoff", "_row").group_by("cutoff", maintain_order=True):
            cohort = Cohort(cutoff, name)
            require_sealed(study, target, cohort)
            rows = matched(rows, read_sealed(study, tables.QUESTIONS, cohort), cohort, path)
            needed = forecast_questions(study, target, cohort)
            if len(absent := needed.filter(~needed.is_in(rows["question_id"].implode()))):
                raise QforecastError(f"{path} has no row for {absent[0]}. It must cover all that {cohort} forecasts.")
            rows = with_probabilities(rows, path, columns, pl.col("question_id").is_in(needed.implode()))
            report.append(f"{cohort}: {seal_outside(study, target, cohort, rows, columns) or 'nothing new'}.")
    return report + describe_unused(table, columns)


def require_sealed(study: StudyFolder, target: Target, cohort: Cohort) -> None:
    if study.ledger.is_withdrawn(cohort):
        raise QforecastError(f"{cohort} was withdrawn. Give another cutoff, or use `withdraw --undo`.")
    if study.ledger.seals(cohort, target.name):
        return
    drawing = next((other for other in all_targets() if cohort.question_set in other.own_sets), target)
    if drawing is not target and cohort not in target.cohorts(study, cohort.cutoff):
        raise QforecastError(
            f"The set {cohort.question_set} is not labelled for {target.name}. If these are probabilities that a "
            f"question will {drawing.event}, give --outcome {drawing.name}."
        )
    raise QforecastError(
        f"{cohort} is not sealed for {target.name}, so its questions may still change. "
        f"`qforecast run --cutoff {cohort.cutoff} --until seal` seals it."
    )


def matched(rows: pl.DataFrame, questions: pl.DataFrame, cohort: Cohort, path: Path) -> pl.DataFrame:
    """By id or, in a file without ids, by text. A text that is given must be the sealed one."""
    text = question_key(pl.col("question"))
    sealed = questions.select("question_id", _text=text)
    if not rows["question_id"].count():
        rows = (
            rows.drop("question_id")
            .with_columns(_text=text)
            .join(sealed, on="_text", how="left", maintain_order="left")
        )
        refuse_rows(rows, path, pl.col("question_id").is_null(), "question", f"{cohort} has no such question.")
    else:
        rows = rows.join(sealed, on="question_id", how="left", maintain_order="left")
        refuse_rows(rows, path, pl.col("_text").is_null(), "question_id", f"{cohort} has no such question.")
        refuse_rows(rows, path, text != pl.col("_text"), "question", f"{cohort} has another text under this id.")
    refuse_repeated_ids(rows, path)
    return rows


def forecast_questions(study: StudyFolder, target: Target, cohort: Cohort) -> pl.Series:
    """Those that our own models were sealed on. Any other, such as one that is withheld, can have no label."""
    ours = [seal for seal in study.ledger.seals(cohort, target.name) if seal.model and not seal.trained_on.is_outside]
    if not ours:
        return read_sealed(study, tables.QUESTIONS, cohort)["question_id"]
    return read_sealed(study, tables.PREDICTIONS, cohort, ours[-1].trained_on, ours[-1].model)["question_id"]
