"""Every id by which a stored paper is known."""

import polars as pl

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.identifiers import every_id
from qforecast_assets.literature.papers.versions import query_versions, read_history
from qforecast_assets.study.folder import StudyFolder


def read_aliases(study: StudyFolder) -> pl.DataFrame:
    """Rows of `alias` and `paper_id`. An id that two papers claim is left out."""
    stored = query_versions(study, "SELECT version_id, paper_id, doi, arxiv_id, pmid, record_id FROM stored")
    claims = pl.concat(stored.select("version_id", alias=one).drop_nulls() for one in every_id().values())
    known = claims.join(read_history(study)["version_id", "paper_id"], on="version_id")["alias", "paper_id"].unique()
    return known.filter(pl.col("alias").is_unique())


def current_ids(study: StudyFolder, ids: pl.Series) -> pl.Series:
    """From any id of a paper. A seal keeps the id that it had, though an earlier record may since have changed it."""
    ids = paper_ids(ids)
    if ids.is_empty() or ids.is_in(read_history(study)["paper_id"].implode()).all():
        return ids
    aliases = read_aliases(study)
    return ids.replace(aliases["alias"], aliases["paper_id"])
