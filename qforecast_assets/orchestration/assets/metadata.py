"""What the UI shows of a table."""

from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.study.storage.tables import Table

PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 12
Metadata = dict[str, Any]


def column_schema(table: Table) -> Metadata:
    columns = [dg.TableColumn(name, str(dtype), meaning) for name, (dtype, meaning) in table.columns.items()]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def preview(frame: pl.DataFrame, rows: int = PREVIEW_ROWS) -> dg.MetadataValue[Any]:
    """A table, not Markdown, so that text from papers stays text."""
    shown = frame.head(rows).drop("cutoff", strict=False).select(pl.exclude(pl.Binary, pl.List(pl.String)))
    shown = shown[:, :PREVIEW_COLUMNS].with_columns(
        pl.col(pl.Float64).round(3), pl.col(pl.Date, pl.Datetime).cast(pl.String)
    )
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.columns]) if shown.is_empty() else None
    return dg.MetadataValue.table([dg.TableRecord(row) for row in shown.to_dicts()], schema)


def describe(*frames: pl.DataFrame, **more: object) -> Metadata:
    frame = pl.concat(frames) if frames else pl.DataFrame()
    return {"dagster/row_count": len(frame)} | ({"preview": preview(frame)} if len(frame) else {}) | more


def spend(dollars: float) -> Metadata:
    return {"dollars_spent_by_study": dollars} if dollars else {}
