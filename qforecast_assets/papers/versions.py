"""The append-only store of paper texts. Nothing is overwritten, so a seal's texts always remain."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.storage.canonical import sha256
from qforecast_assets.storage.tables import PAPER_VERSIONS
from qforecast_assets.study.folder import Study

IDENTITY = ["paper_id", "published", "revised", "withdrawn", "categories", "authors", "title", "abstract"]


def version_ids(papers: pl.DataFrame) -> pl.Series:
    """128 bits of the SHA-256 of a version's fields, one to a line."""
    lines = pl.concat_str([pl.col(name).cast(pl.String).fill_null("") for name in IDENTITY], separator="\n")
    texts = papers.select(lines.cast(pl.Binary)).to_series()
    return pl.Series("version_id", [sha256(text)[:32] for text in texts.to_list()], pl.String)


def query_versions(study: Study, sql: str, **frames: pl.DataFrame) -> pl.DataFrame:
    return study.store.query(PAPER_VERSIONS, study.store.parts(PAPER_VERSIONS), sql, **frames)


def fetch_versions(study: Study, ids: pl.Series, columns: Sequence[str] = ("*",)) -> pl.DataFrame:
    sql = f"SELECT {', '.join(columns)} FROM stored SEMI JOIN wanted USING (version_id) ORDER BY version_id"
    return query_versions(study, sql, wanted=ids.to_frame("version_id"))


def add_versions(study: Study, papers: pl.DataFrame) -> pl.DataFrame:
    """Store the versions that are new as one part, and return them."""
    papers = papers.with_columns(version_ids(papers)).unique("version_id", keep="first", maintain_order=True)
    with study.lock("papers"):
        known = fetch_versions(study, papers["version_id"], ["version_id"])
        new = papers.join(known, on="version_id", how="anti", maintain_order="left")
        if not new.is_empty():
            batch = len(study.store.parts(PAPER_VERSIONS)) + 1
            name = f"{batch:06d}", sha256(new["version_id"].str.join().item().encode())[:12]
            study.store.write(PAPER_VERSIONS, name, new, batch=batch)
    return new


def version_spans(study: Study) -> pl.DataFrame:
    """Each version with the days on which it is the text to use.

    That is the latest text dated by then or, before any is, the earliest that we hold.
    Of two texts with one date, the later arrival is a correction and wins. A row whose publication
    date has since been corrected is never the one to use.
    """
    return query_versions(
        study,
        """
        SELECT version_id, paper_id, published, revised, withdrawn, misdated,
            CASE WHEN row_number() OVER history = 1 THEN DATE '0001-01-01' ELSE dated END AS valid_from,
            lead(dated, 1, DATE '9999-12-31') OVER history AS valid_until
        FROM (
            SELECT * EXCLUDE (title, abstract), coalesce(revised, published) AS dated,
                published <> arg_max(published, (batch, version_id)) OVER (PARTITION BY paper_id) AS misdated
            FROM stored
        )
        WINDOW history AS (PARTITION BY paper_id, misdated ORDER BY dated, batch, version_id)
        """,
    )
