"""Dropping other fields' rows from a large file before anything else in them is parsed."""

import polars as pl

from qforecast_assets.common.reading.formats import as_text_column
from qforecast_assets.common.reading.reader import Sieve, clean
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.categories import is_outside, listed_categories
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.ingest import Tally
from qforecast_assets.literature.papers.rows import latest_edit
from qforecast_assets.study.field import Field


def distinct(column: pl.Series) -> pl.DataFrame:
    """Each `cell` once, beside its clean text under the column's name."""
    cells = as_text_column(column.unique())
    cleaned = clean(cells.to_frame(column.name).with_row_index("_row"), LAYOUT)
    return cleaned.with_columns(cell=cells.gather(cleaned["_row"]))


def field_sieve(field: Field, tally: Tally, origin: str) -> Sieve:
    """The tally still gets the number of those rows, and their last edit, which dates a whole snapshot."""
    dates = DateReader(origin)

    def sift(rows: pl.DataFrame) -> pl.DataFrame:
        if not field.categories or "categories" not in rows.columns:
            return rows
        others = distinct(rows["categories"]).with_columns(listed_categories()).filter(is_outside(field))
        outside = as_text_column(rows["categories"]).is_in(others["cell"].implode()).fill_null(False)
        tally.outside_field += int(outside.sum())
        if "last_edit" in rows.columns:
            tally.note_edit(latest_edit(distinct(rows["last_edit"]), dates))
        # A copy, since a filtered frame keeps the text of the dropped rows in memory.
        return pl.DataFrame(rows.filter(~outside).to_arrow()) if outside.any() else rows

    return sift
