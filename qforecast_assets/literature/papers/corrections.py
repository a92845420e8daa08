"""Adding rows to the store, and saying of each what it did to its paper's history."""

import polars as pl

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.history import resolve_history
from qforecast_assets.literature.papers.versions import last_batch, log_rows, query_versions, store_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS
from qforecast_assets.study.storage.version_ids import version_ids

ADDED, CORRECTED, UNCHANGED, OUTRANKED = "added", "corrected", "unchanged", "outranked"


def stored_spellings(study: StudyFolder) -> pl.DataFrame:
    """Stored ids that are not in their one spelling, which a sealed text has to keep."""
    stored = query_versions(study, "SELECT DISTINCT paper_id FROM stored")["paper_id"]
    both = pl.DataFrame({"spelling": stored, "paper_id": paper_ids(stored)})
    return both.filter(pl.col("spelling") != pl.col("paper_id"))


def add_versions(study: StudyFolder, papers: pl.DataFrame, spellings: pl.DataFrame) -> pl.Series:
    """Returns each row's effect. A known row is stored again if it takes back a correction."""
    papers = papers.with_columns(version_ids(papers))
    aliases = spellings.join(papers, on="paper_id", how="semi")["spelling"]
    wanted = pl.concat([papers["paper_id"], aliases]).to_frame("paper_id")
    with study.lock("papers"):
        papers = PAPER_VERSIONS.conform(papers, batch=last_batch(study) + 1)
        stored = query_versions(study, "FROM stored SEMI JOIN wanted USING (paper_id)", wanted=wanted)
        effects = effects_of(papers, stored)
        is_new = ~papers["version_id"].is_in(stored["version_id"].implode())
        changed = papers["paper_id"].filter(effects.is_in([ADDED, CORRECTED])).implode()
        kept = papers.filter(is_new | papers["paper_id"].is_in(changed))
        store_versions(study, kept.sort("version", maintain_order=True).unique("version_id", maintain_order=True))
    return effects


def effects_of(arriving: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    earlier = log_rows(stored)
    met_before = arriving.join(earlier, on="paper_id", how="semi")
    before, after = resolve_history(earlier), resolve_history(pl.concat([earlier, log_rows(met_before)]))
    in_use_before, in_use_after = before.drop_nulls("valid_from"), after.drop_nulls("valid_from")
    displaced = in_use_before.join(in_use_after, on=["version_id", "published_from", "published"], how="anti")
    unused = after.filter(pl.col("valid_from").is_null()).join(in_use_after, on=["paper_id", "text"], how="anti")

    def among(column: str, rows: pl.DataFrame) -> pl.Expr:
        return pl.col(column).is_in(rows[column].implode())

    effect = (
        pl.when(~among("paper_id", before))
        .then(pl.lit(ADDED))
        .when(among("paper_id", displaced))
        .then(pl.lit(CORRECTED))
        .when(among("version_id", in_use_after) & ~among("version_id", in_use_before))
        .then(pl.lit(ADDED))
        .when(among("version_id", unused))
        .then(pl.lit(OUTRANKED))
        .otherwise(pl.lit(UNCHANGED))
    )
    return arriving.select(effect=effect).to_series()
