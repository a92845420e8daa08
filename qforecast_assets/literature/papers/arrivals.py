"""Every arrival of every version, without its text: what a history is worked out from."""

import polars as pl

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.boilerplate.recurring import CUT
from qforecast_assets.literature.papers.duplicates.by_id import id_keys, named_by
from qforecast_assets.literature.papers.history import RECORD
from qforecast_assets.literature.papers.versions import batch_groups, fetch_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS


def is_notice() -> pl.Expr:
    """A withdrawal notice that is no version of its own, and so must not displace the text that readers saw."""
    return (pl.col("withdrawn") & pl.col("withdrawn_on").is_not_null()).alias("is_notice")


def record_key() -> pl.Expr:
    return pl.struct("paper_id", "origin", "date_only", is_notice()).hash().alias(RECORD)


def text_key() -> pl.Expr:
    """Sources differ in spacing, punctuation and how they spell TeX symbols."""
    return pl.col("abstract").str.replace_all(r"\\[A-Za-z]+|[\W_]+", "").str.to_lowercase().hash().alias("text")


def log_rows(versions: pl.DataFrame) -> pl.DataFrame:
    """Stored rows as `resolve_history` takes them."""
    return versions.with_columns(paper_ids(versions["paper_id"])).select(
        "version_id",
        "paper_id",
        record_key(),
        *id_keys(),
        pl.col("date_only").fill_null(False),
        "published_from",
        "published",
        "revised",
        "recorded",
        "withdrawn",
        "withdrawn_on",
        is_notice(),
        named_by(),
        "batch",
        "cut_from",
        "cut_on",
        *CUT,
        source=pl.struct("paper_id", "origin").hash(),
        version=pl.coalesce(pl.col("version_dates").list.len(), "version").cast(pl.Int64),
        has_version_dates=pl.col("version_dates").is_not_null(),
        text=text_key(),
    )


def read_log(study: StudyFolder) -> pl.DataFrame:
    """Every arrival of every version. Texts are read only where an id has several to compare."""
    unread = "abstract, categories, authors, url, referenced_works, venue"
    sql = f"SELECT * EXCLUDE ({unread}), '' AS abstract FROM stored"
    log = pl.concat(log_rows(study.store.query(PAPER_VERSIONS, parts, sql)) for parts in batch_groups(study))
    several = log.filter(pl.col("cut_from").is_null()).filter(pl.col("paper_id_key").is_duplicated())["version_id"]
    texts = fetch_versions(study, several, ["version_id", "abstract"]).select("version_id", text_key())
    return log.with_columns(text=pl.col("version_id").hash()).update(texts, on="version_id")
