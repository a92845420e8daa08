"""Probabilities that come with a file, sealed as outside models."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import tidy_name
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.common.reading.values import number, probabilities, probability_columns
from qforecast_assets.exchange.imports.question_file import LAYOUT
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.seal import make_seal

# Beside questions, numbers between 0 and 1 are as likely to be features, so a forecast is known by its name.
FORECAST_NAME = re.compile(r"p|p_(?!val).+|(.+_)?(prob|probability|forecast|prediction|v[1-4])(_.+)?")


def with_forecasts(
    table: pl.DataFrame, path: Path, named: Sequence[str], beside_questions: bool
) -> tuple[pl.DataFrame, list[str]]:
    """The table with its forecasts as numbers, and their column names."""
    others = [name for name in table.columns if name not in [*LAYOUT.columns, "_row"] and table[name].count()]
    models = [tidy_name(name) for name in named]
    if unknown := [name for name in models if name not in others]:
        raise QforecastError(f"{path} has no column {unknown[0]!r} to take as a forecast.")
    if not named:
        numeric = [name for name in others if table.select(number(name).count()).item()]
        models = (
            list(filter(FORECAST_NAME.fullmatch, numeric)) if beside_questions else probability_columns(table, others)
        )
    for model in models:
        if len(model.encode()) > 30:
            raise QforecastError(f"{path}: the column name {model!r} is too long for a model. Use up to 30 letters.")
        table = probabilities(table, model, path)
        gap = pl.col(model).is_null() & pl.col(model).is_not_null().any().over("cutoff")
        refuse_rows(table, path, gap, model, "A forecast needs a probability for every question of its cohort.")
    return table, models


def seal_outside(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, models: Sequence[str]) -> list[Seal]:
    """At once, whatever the corpus holds: the sooner a forecast is sealed, the more it proves."""
    with study.ledger.lock():
        digests = digests_of(study, [(tables.QUESTIONS, cohort.key), (tables.EVIDENCE, cohort.key)])
        sealed, seals = {seal.model for seal in study.ledger.seals(cohort)}, []
        for column in (model for model in models if rows[model].count()):
            name = f"{OUTSIDE}:{column}"
            forecast = rows.select("question_id", probability=column).sort("question_id")
            key = *cohort.key, OUTSIDE, name
            study.store.write(
                tables.PREDICTIONS, key, forecast, (), **cohort.columns, model=name, trained_on=OUTSIDE, made_by=None
            )
            seals += [] if name in sealed else [make_seal(study, cohort, name, OUTSIDE, digests, {})]
        if seals:
            study.ledger.append(seals)
    return seals
