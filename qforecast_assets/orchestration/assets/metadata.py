"""What the UI shows of a table."""

from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.reporting.intervals import with_interval
from qforecast_assets.study.storage.tables import METRICS, PREDICTIONS, VALIDITY, Table

PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 12
# Columns that need no heading.
SPEAKING = ("measure", "claim", "note")
Metadata = dict[str, Any]


def column_schema(table: Table) -> Metadata:
    columns = [dg.TableColumn(name, str(dtype), meaning) for name, (dtype, meaning) in table.columns.items()]
    # Under Dagster's own key the columns fill an asset's first screen, where a result should be.
    key = "columns" if table in (PREDICTIONS, METRICS, VALIDITY) else "dagster/column_schema"
    return {key: dg.TableSchema(columns)}


def as_table(frame: pl.DataFrame) -> dg.MetadataValue[Any]:
    """All of it. A table, not Markdown, so that text from papers stays text."""
    frame = frame.select(column for column in frame if column.count() or frame.is_empty())
    shown = frame.with_columns(pl.col(pl.Float64).round(3), pl.col(pl.Date, pl.Datetime).cast(pl.String))
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.columns]) if shown.is_empty() else None
    return dg.MetadataValue.table([dg.TableRecord(row) for row in shown.to_dicts()], schema)


def estimates(frame: pl.DataFrame) -> dg.MetadataValue[Any]:
    """In two columns, since a wider table pushes the sentences above it off the screen."""
    value = "kappa" if "kappa" in frame.columns else "value"
    rows = frame.rename({value: "value"})
    rest = rows.drop("value", "low", "high").with_columns(pl.col(pl.Float64).round(3))
    about = [
        "; ".join(
            str(cell) if name in SPEAKING else f"{name}: {cell}" for name, cell in row.items() if cell not in (None, "")
        )
        for row in rest.to_dicts()
    ]
    return as_table(pl.DataFrame({value: list(map(with_interval, rows.to_dicts())), "about": about}))


def preview(frame: pl.DataFrame) -> Metadata:
    """The table's corner, and how much is cut from it."""
    plain = frame.drop("cutoff", strict=False).select(pl.exclude(pl.Binary, pl.List(pl.String)))
    shown = plain[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    if "question" in plain.columns:
        # Beside all its ids, the text would be off the screen.
        shown = plain["question", "source"].head(PREVIEW_ROWS)
    cuts = [
        f"{part:,} of {total:,} {noun}"
        for part, total, noun in zip(shown.shape, plain.shape, ("rows", "columns"), strict=True)
        if part < total
    ]
    cut = {"preview_is_cut": f"It has {' and '.join(cuts)}. `qforecast sql` has them all."} if cuts else {}
    return {"preview": as_table(shown)} | cut


def describe(*frames: pl.DataFrame, **more: object) -> Metadata:
    frame = pl.concat(frames) if frames else pl.DataFrame()
    return {"dagster/row_count": len(frame)} | (preview(frame) if len(frame) else {}) | more


def summarised(frame: pl.DataFrame, rows: int | None = None) -> Metadata:
    """For a table that is small, or that sums up one of `rows` rows, and in which any row may be the main one."""
    shown = {"summary": as_table(frame.drop("cutoff", strict=False))} if len(frame) else {}
    return {"dagster/row_count": len(frame) if rows is None else rows} | shown


def sentence(reason: str) -> str:
    return reason[0].upper() + reason[1:].rstrip(".") + "."


def note(caveat: str) -> Metadata:
    return {"note": sentence(caveat)}


def spend(dollars: float) -> Metadata:
    return {"dollars_spent_by_study": dollars} if dollars else {}
