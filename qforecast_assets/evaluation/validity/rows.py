"""What every validity check returns."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import is_control, skill
from qforecast_assets.study.storage import tables

Row = dict[str, Any]
NO_RESULTS = "No forecast has labels yet."


def not_run(reason: str) -> list[Row]:
    return [{"note": reason}]


def validity_table(check: str, rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame([row | {"check": check} for row in rows], schema=tables.VALIDITY.schema)


def auc_estimates(table: pl.DataFrame, versus: str | None = None) -> list[Row]:
    """Without the controls, as in the headline."""
    return skill(table.filter(~is_control()), versus, ["auc"]).drop_nulls("value").to_dicts()


def with_note(row: Row, note: str) -> Row:
    return row | {"note": "; ".join(filter(None, [note, row["note"]]))}


def auc_rows(results: Results, measure: str) -> list[Row]:
    return [
        with_note(row, f"{results.instrument}; {results.standing(row['model'])}") | {"measure": measure}
        for row in auc_estimates(results.table)
    ]
