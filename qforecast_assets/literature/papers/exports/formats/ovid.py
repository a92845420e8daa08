"""Ovid's workbook, whose columns are named by its two-letter tags."""

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.exports.export import Export, from_table


def with_parted_source(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """`SO` is a whole citation: "Pond Letters. 12(3):1-9, 2015 Mar 14."."""
    source = pl.col("venue")
    day = source.str.extract(r"(?:, |Date of Publication: )((?:\d\d? )?(?:[A-Z][a-z]+ )?(?:19|20)\d\d[\w -]*)\.?$")
    # A row keeps the name of its database in `other_ids`. Only MEDLINE's own numbers are PMIDs.
    pmid = pl.when(pl.col("other_ids").str.contains("(?i)medline")).then("record_id")
    return rows.with_columns(
        published=pl.coalesce("published", day),
        venue=source.str.replace(r"\. .*", ""),
        pmid=pl.coalesce(pl.col("pmid").str.extract(r"^\d+", 0), pmid),
    )


EXPORT = Export(
    lambda opening: opening.has_columns("TI", "AB", "YR") or opening.has_columns("ORN", "TI", "SO"),
    from_table(
        {
            "record_id": ["UI", "AN"],
            "title": ["TI"],
            "abstract": ["AB"],
            "authors": ["AU"],
            "published": ["DP"],
            "year": ["YR"],
            "doi": ["DO"],
            "pmid": ["PM"],
            "other_ids": ["DB"],
            "venue": ["SO", "JN"],
            "kind": ["PT"],
        },
        with_parted_source,
        required=["title", "abstract"],
    ),
)
