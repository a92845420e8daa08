"""EBSCOhost's CSV, in its older layout and its newer one."""

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.exports.export import Export, from_table


def with_month_first(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """It writes 4/3/2024 for 3 April in every country."""
    day = pl.col("published").str.extract(r"^\d\d?/\d\d?/\d{4}$", 0).str.to_date("%m/%d/%Y", strict=False)
    return rows.with_columns(published=pl.coalesce(day.cast(pl.String), "published"))


EXPORT = Export(
    lambda opening: opening.has_columns("PLink", "Publication Date"),
    from_table(
        {
            "record_id": ["Accession Number", "an"],
            "title": ["Article Title"],
            "abstract": [],
            "authors": ["Author", "contributors"],
            "published": ["Publication Date"],
            "doi": [],
            "url": ["PLink"],
            "venue": ["Journal Title", "source"],
            "kind": ["Doctype", "docTypes"],
        },
        with_month_first,
    ),
    pads_dates=True,
)
