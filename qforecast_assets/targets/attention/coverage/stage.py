"""What a study has stored of its coverage."""

import polars as pl

from qforecast_assets.literature.papers.rows import NO_ABSTRACT
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import COUNTED_COVERAGE, COVERAGE, REJECTED_ROWS
from qforecast_assets.targets.attention.coverage.wording import summary


def records_without_abstracts(study: StudyFolder) -> pl.DataFrame:
    """Each once, with its `paper_id`, `published`, `venue` and `categories`."""
    rejected = study.store.read_all(REJECTED_ROWS).filter(reason=NO_ABSTRACT)
    # Rows that were rejected before their dates were kept may be known from these.
    dated = query_versions(study, "SELECT paper_id, published, venue, categories FROM stored WHERE date_only")
    records = pl.concat([rejected, dated], how="diagonal").drop_nulls("published").sort("published", *dated.columns)
    identity = pl.coalesce("paper_id", pl.format("{} {}", "file", "row"))
    return records.filter(identity.is_first_distinct())[dated.columns]


def recorded_causes(study: StudyFolder) -> list[str]:
    """The changes in coverage behind the seals and counts that stand, in words."""
    cohorts = {seal.cohort for seal in study.ledger.all_seals() if not study.ledger.is_withdrawn(seal.cohort)}
    entries = [*study.ledger.labellings().values(), *(s for s in study.ledger.all_seals() if s.cohort in cohorts)]
    parts, frames = {part for entry in entries for part in entry.digests}, []
    for table in (COVERAGE, COUNTED_COVERAGE):
        frames.append(study.store.read_parts(table, sorted(parts & set(study.store.parts(table)))))
    # Each cutoff finds the same changes again. The latest has seen most of them.
    rows = pl.concat(frames, how="diagonal").sort("cutoff", "round", "day", "cause")
    change = pl.coalesce("series", pl.col("day").dt.year().cast(pl.String))
    return summary(rows.filter(change.is_last_distinct()).sort("day"))
