"""What the UI shows of a table."""

from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.reporting.intervals import with_interval
from qforecast_assets.study.storage.tables import Table

PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 12
Metadata = dict[str, Any]


def column_schema(table: Table) -> Metadata:
    columns = [dg.TableColumn(name, str(dtype), meaning) for name, (dtype, meaning) in table.columns.items()]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def as_table(frame: pl.DataFrame) -> dg.MetadataValue[Any]:
    """All of it. A table, not Markdown, so that text from papers stays text."""
    if {"value", "low", "high"} <= set(frame.columns):
        frame = frame.with_columns(
            value=pl.Series([with_interval(row) for row in frame.to_dicts()], dtype=pl.String)
        ).drop("low", "high")
    frame = frame.select(column for column in frame if column.count() or frame.is_empty())
    shown = frame.with_columns(pl.col(pl.Float64).round(3), pl.col(pl.Date, pl.Datetime).cast(pl.String))
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.columns]) if shown.is_empty() else None
    return dg.MetadataValue.table([dg.TableRecord(row) for row in shown.to_dicts()], schema)


def preview(frame: pl.DataFrame) -> Metadata:
    """The table's corner, and how much is cut from it."""
    plain = frame.drop("cutoff", strict=False).select(pl.exclude(pl.Binary, pl.List(pl.String)))
    shown = plain[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    cuts = [
        f"{part:,} of {whole:,} {noun}"
        for part, whole, noun in zip(shown.shape, plain.shape, ("rows", "columns"), strict=True)
        if part < whole
    ]
    note = {"preview_is_cut": f"It has the first {' and '.join(cuts)}. `qforecast sql` has them all."} if cuts else {}
    return {"preview": as_table(shown)} | note


def describe(*frames: pl.DataFrame, **more: object) -> Metadata:
    frame = pl.concat(frames) if frames else pl.DataFrame()
    return {"dagster/row_count": len(frame)} | (preview(frame) if len(frame) else {}) | more


def whole(frame: pl.DataFrame, rows: int | None = None) -> Metadata:
    """For a table that is small, or that sums up one of `rows` rows, and in which any row may be the main one."""
    shown = {"summary": as_table(frame.drop("cutoff", strict=False))} if len(frame) else {}
    return {"dagster/row_count": len(frame) if rows is None else rows} | shown


def spend(dollars: float) -> Metadata:
    return {"dollars_spent_by_study": dollars} if dollars else {}
