"""The digest that names one text of one paper. docs/seals.md specifies it; it must never change."""

import polars as pl

from qforecast_assets.common.canonical import sha256

IDENTITY = ["paper_id", "published", "revised", "withdrawn", "categories", "authors", "title", "abstract"]


def version_ids(papers: pl.DataFrame) -> pl.Series:
    """128 bits of the SHA-256 of a version's fields, one to a line. A date that is a span is FIRST/LAST."""
    papers = papers.with_columns(
        published=pl.concat_str("published_from", "published", separator="/", ignore_nulls=True)
    )
    lines = pl.concat_str([pl.col(name).cast(pl.String).fill_null("") for name in IDENTITY], separator="\n")
    texts = papers.select(lines.cast(pl.Binary)).to_series()
    return pl.Series("version_id", [sha256(text)[:32] for text in texts.to_list()], pl.String)
