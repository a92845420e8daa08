"""Every id by which a stored paper is known."""

from datetime import date

import polars as pl

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.history import NEVER, known_on
from qforecast_assets.literature.papers.identifiers import every_id
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.folder import StudyFolder


def ids_on(history: pl.DataFrame, day: date) -> pl.DataFrame:
    """Each version's `paper_id` as the windows that end on a day have it, and as it is now if they do not."""
    history = history.with_columns(paper=pl.coalesce("merged_into", "paper_id"))
    standing = known_on(history, day).select("version_id", "paper", own="paper_id")
    then = standing.group_by("paper").agg(then=pl.col("own").min())
    rows = history.join(standing.drop("paper"), on="version_id", how="left").join(then, on="paper", how="left")
    return rows.select("version_id", paper_id=pl.coalesce("own", "then", "paper"))


def read_aliases(study: StudyFolder, day: date = NEVER) -> pl.DataFrame:
    """Rows of `alias` and `paper_id`. An id that two papers claim is left out."""
    stored = query_versions(study, "SELECT version_id, paper_id, doi, arxiv_id, pmid, record_id FROM stored")
    claims = pl.concat(stored.select("version_id", alias=one).drop_nulls() for one in every_id().values())
    known = claims.join(ids_on(read_history(study), day), on="version_id")["alias", "paper_id"].unique()
    return known.filter(pl.col("alias").is_unique())


def current_ids(study: StudyFolder, ids: pl.Series, day: date = NEVER) -> pl.Series:
    """From any id of a paper. A seal keeps the id that it had, though an earlier record may since have changed it."""
    ids = paper_ids(ids)
    if ids.is_empty():
        return ids
    is_current = ids.is_in(known_on(read_history(study), day)["paper_id"].implode())
    if is_current.all():
        return ids
    aliases = read_aliases(study, day)
    return ids.zip_with(is_current.fill_null(True), ids.replace(aliases["alias"], aliases["paper_id"]))
