"""Probabilities that come with a file, sealed as outside models."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import tidy_name
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.common.reading.values import number, probabilities, probability_columns
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.question_file import LAYOUT
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE
from qforecast_assets.study.ledger.instrument import UPTAKE, Instrument
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.targets.seal import make_seal
from qforecast_assets.targets.target import Target, all_targets, target_named

# Beside questions, numbers between 0 and 1 are as likely to be features, so a forecast is known by its name.
FORECAST_NAME = re.compile(r"p|p_(?!val).+|(.+_)?(prob|probability|forecast|prediction|v[1-4])(_.+)?")
EVERY = pl.lit(True)


def forecast_columns(table: pl.DataFrame, path: Path, named: Sequence[str], beside_questions: bool) -> list[str]:
    others = [name for name in table.columns if name not in [*LAYOUT.columns, "_row"] and table[name].count()]
    if unknown := [name for name in map(tidy_name, named) if name not in others]:
        raise QforecastError(f"{path} has no column {unknown[0]!r} to take as a forecast.")
    if named:
        return list(map(tidy_name, named))
    numeric = [name for name in others if table.select(number(name).count()).item()]
    return list(filter(FORECAST_NAME.fullmatch, numeric)) if beside_questions else probability_columns(table, others)


def speaks_of(target: Target, column: str) -> bool:
    """As `rising_probability` and `p_rise` do of attention."""
    return bool({target.name, target.label, target.event, target.past_event} & set(column.split("_")))


def is_drawn_by(study: StudyFolder, target: Target, table: pl.DataFrame) -> bool:
    """Whether most of the questions are from a set that only this target forecasts, as the census is."""
    cohorts = {seal.cohort for seal in study.ledger.seals(target=target.name) if seal.question_set in target.own_sets}
    parts = [part_name(tables.QUESTIONS, cohort.key) for cohort in cohorts]
    ours = study.store.query(tables.QUESTIONS, parts, "SELECT question FROM stored")
    keys = ours.select(question_key(pl.col("question"))).to_series().implode()
    return bool(table.select(question_key(pl.col("question")).is_in(keys).sum()).item() > len(table) / 2)


def choose_forecasts(
    study: StudyFolder, table: pl.DataFrame, path: Path, options: Options, beside_questions: bool
) -> tuple[Target, list[str]]:
    """What the file forecasts, and in which columns. Uptake is assumed only if nothing speaks against it."""
    columns = forecast_columns(table, path, options.forecasts, beside_questions)
    target = target_named((options.outcome or UPTAKE).lower())
    if reason := target.off_because(study.settings):
        raise QforecastError(f"This study does not forecast {target.name}. {reason}")
    others = [other for other in all_targets() if other is not target]
    for other in others if columns and not options.outcome else ():
        if any(speaks_of(other, column) for column in columns) or is_drawn_by(study, other, table):
            raise QforecastError(
                f"{path} may hold probabilities that a question will {other.event}, and not {target.event}. "
                f"Say which with --outcome {other.name} or --outcome {target.name}."
            )
    if not options.forecasts:
        unclaimed = [column for column in columns if not any(speaks_of(other, column) for other in others)]
        claimed = [column for column in columns if speaks_of(target, column)]
        # A column that names no outcome is one of uptake, as `probability` is beside `rising_probability`.
        columns = claimed if claimed and target.name != UPTAKE else unclaimed
    if too_long := [column for column in columns if len(column.encode()) > 30]:
        raise QforecastError(f"{path}: the column name {too_long[0]!r} is too long for a model. Use up to 30 letters.")
    return target, columns


def with_probabilities(
    table: pl.DataFrame, path: Path, columns: Sequence[str], needed: pl.Expr = EVERY
) -> pl.DataFrame:
    for column in columns:
        table = probabilities(table, column, path)
        gap = needed & pl.col(column).is_null() & pl.col(column).is_not_null().any().over("cutoff")
        refuse_rows(table, path, gap, column, "A forecast needs a probability for every question of its cohort.")
    return table


def seal_outside(
    study: StudyFolder, target: Target, cohort: Cohort, rows: pl.DataFrame, columns: Sequence[str]
) -> str | None:
    """At once, whatever the corpus holds: the sooner a forecast is sealed, the more it proves. Says what it did."""
    outside = Instrument.outside(target.name)
    with study.ledger.lock():
        digests = digests_of(study, [(tables.QUESTIONS, cohort.key), (tables.EVIDENCE, cohort.key)])
        sealed, seals = {seal.model for seal in study.ledger.seals(cohort, target.name)}, []
        for column in (column for column in columns if rows[column].count()):
            name = f"{OUTSIDE}:{column}"
            forecast = rows.select("question_id", probability=column).drop_nulls().sort("question_id")
            constants = cohort.columns | {"model": name, "trained_on": outside, "made_by": None}
            study.store.write(tables.PREDICTIONS, (*cohort.key, outside, name), forecast, (), **constants)
            seals += [] if name in sealed else [make_seal(study, cohort, name, outside, digests, {})]
        if not seals:
            return None
        study.ledger.append(seals)
    names = ", ".join(columns)
    return f"sealed the outside forecast(s) {names} as {seals[0].standing}, of whether a question will {target.event}"


def describe_unused(table: pl.DataFrame, used: Sequence[str]) -> list[str]:
    unused = [column for column in table.columns if column not in [*LAYOUT.columns, *used] and column[0] != "_"]
    return [f"Columns not used: {', '.join(unused)}. --forecast COLUMN seals one as a forecast."] if unused else []
