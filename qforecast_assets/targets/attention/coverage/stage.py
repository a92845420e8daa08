"""What a study knows of the records that it could not use."""

import polars as pl

from qforecast_assets.literature.papers.rows import NO_ABSTRACT
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import REJECTED_ROWS


def records_without_abstracts(study: StudyFolder) -> pl.DataFrame:
    """Each once, with its `paper_id`, `published`, `venue` and `categories`."""
    rejected = study.store.read_all(REJECTED_ROWS).filter(reason=NO_ABSTRACT)
    # Rows that were rejected before their dates were kept may be known from these.
    dated = query_versions(study, "SELECT paper_id, published, venue, categories FROM stored WHERE date_only")
    records = pl.concat([rejected, dated], how="diagonal").drop_nulls("published").sort("published", *dated.columns)
    identity = pl.coalesce("paper_id", pl.format("{} {}", "file", "row"))
    return records.filter(identity.is_first_distinct())[dated.columns]
