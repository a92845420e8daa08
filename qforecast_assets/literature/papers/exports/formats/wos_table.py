"""Web of Science's tab-delimited file, and its workbook, which spells the tags out."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.dates import single_days
from qforecast_assets.literature.papers.exports.export import Export, from_table
from qforecast_assets.literature.papers.exports.spreadsheet_dates import with_mended_dates

COLUMNS: dict[str, Sequence[str]] = {
    "record_id": ["UT", "UT (Unique WOS ID)", "UT (Unique ID)"],
    "title": ["TI", "Article Title"],
    "abstract": ["AB"],
    "authors": ["AU"],
    "published": ["PD", "Publication Date"],
    "year": ["PY", "Publication Year"],
    "online": ["EA", "Early Access Date"],
    "doi": ["DI"],
    "pmid": ["PM", "Pubmed Id"],
    "referenced_works": ["CR", "Cited References"],
    "venue": ["SO", "Source Title"],
    "kind": ["DT", "Document Type"],
    "exported_on": ["DA", "Date of Export"],
}


def as_first_written(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """Early access is dated by its month, so a day there is a spreadsheet's."""
    online = pl.lit(single_days(rows["online"], dates)).dt.strftime("%Y-%m")
    return with_mended_dates(rows, dates, lacks_years=True).with_columns(online=pl.coalesce(online, "online"))


EXPORT = Export(
    lambda opening: opening.has_columns("TI", "PY") or opening.has_columns("Article Title", "Source Title"),
    from_table(COLUMNS, as_first_written, bare_tabs=True),
)
