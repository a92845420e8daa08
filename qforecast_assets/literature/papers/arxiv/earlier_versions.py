"""arXiv lists each abstract in its latest version. A window needs the one that was current at its end."""

from collections.abc import Collection
from datetime import date

import polars as pl

from qforecast_assets.common.reading.reader import clean
from qforecast_assets.literature.papers.arxiv.atom import fetch_texts
from qforecast_assets.literature.papers.corrections import add_versions, stored_spellings
from qforecast_assets.literature.papers.rows import LAYOUT, with_plain_text
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.folder import StudyFolder

REVISED_PAPERS = """
    SELECT paper_id, published_from, published, categories, authors, version_dates, batch FROM stored
    WHERE paper_id IN (SELECT paper_id FROM stored WHERE len(version_dates) > 1) AND version_dates IS NOT NULL
"""


def wanted_versions(held: pl.DataFrame, days: Collection[date]) -> pl.DataFrame:
    """The versions that were current on one of the days and are not held, each as its paper stood then."""
    held = held.with_columns(version=pl.col("version_dates").list.len().cast(pl.Int64))
    latest = held.sort("version", "batch").unique("paper_id", keep="last")
    current = pl.concat(
        latest.with_columns(version=pl.col("version_dates").list.eval(pl.element() <= day).list.sum().cast(pl.Int64))
        for day in days
    )
    wanted = current.filter(pl.col("version") > 0).join(held, on=["paper_id", "version"], how="anti")
    return (
        wanted.unique(["paper_id", "version"])
        .with_columns(pl.col("version_dates").list.head("version"), name=pl.format("{}v{}", "paper_id", "version"))
        .with_columns(revised=pl.col("version_dates").list.max())
        .sort("name")
    )


def fetch_versions_at(study: StudyFolder, days: Collection[date]) -> None:
    wanted = wanted_versions(query_versions(study, REVISED_PAPERS), days)
    texts = fetch_texts(study.settings.services, wanted["name"].to_list()) if len(wanted) else {}
    if texts:
        rows = pl.DataFrame([{"name": name} | text for name, text in texts.items()]).with_row_index("_row")
        rows = with_plain_text(clean(rows, LAYOUT)).select("name", "title", "abstract", "withdrawn")
        found = wanted.join(rows.drop_nulls("abstract"), on="name", maintain_order="left")
        add_versions(study, found.with_columns(pl.col("title").fill_null("")), stored_spellings(study))
