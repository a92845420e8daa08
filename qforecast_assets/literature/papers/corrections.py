"""Adding rows to the store, and saying of each what it did to its paper's history."""

import polars as pl

from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.arrivals import log_rows, record_key
from qforecast_assets.literature.papers.history import RECORD, resolve_records
from qforecast_assets.literature.papers.versions import fetch_papers, last_batch, query_versions, store_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS
from qforecast_assets.study.storage.version_ids import IDENTITY, version_ids

ADDED, CORRECTED, UNCHANGED, OUTRANKED = "added", "corrected", "unchanged", "outranked"
# What a row may add to a text that is held. None of it is part of a version's id.
DETAILS = ["record_id", "doi", "pmid", "url", "referenced_works", "venue", "other_dois", "recorded", "withdrawn_on"]


def stored_spellings(study: StudyFolder) -> pl.DataFrame:
    """Stored ids that are not in their one spelling, which a sealed text has to keep."""
    stored = query_versions(study, "SELECT DISTINCT paper_id FROM stored WHERE origin IS NULL")["paper_id"]
    both = pl.DataFrame({"spelling": stored, "paper_id": paper_ids(stored)})
    return both.filter(pl.col("spelling") != pl.col("paper_id"))


def fetch_held(study: StudyFolder, ids: pl.Series, spellings: pl.DataFrame) -> pl.DataFrame:
    return fetch_papers(study, pl.concat([ids, spellings.filter(pl.col("paper_id").is_in(ids.implode()))["spelling"]]))


def add_versions(
    study: StudyFolder,
    papers: pl.DataFrame,
    spellings: pl.DataFrame,
    stored: pl.DataFrame | None = None,
    correct: bool = False,
) -> pl.Series:
    """Returns each row's effect. A known row is stored again if it takes back a correction.

    An exported row is a record of its own, which replaces no other unless `correct` says so.
    `stored` saves fetching the rows of these papers again, for a caller that holds the `papers` lock.
    """
    papers = papers.with_columns(version_ids(papers))
    with study.lock("papers"):
        papers = arriving = PAPER_VERSIONS.conform(papers, batch=last_batch(study) + 1)
        stored = fetch_held(study, papers["paper_id"], spellings) if stored is None else stored
        if correct:
            papers, stored = as_corrections(study, papers, stored)
        else:
            papers = as_held(as_corrected(papers, stored), stored)
        effects = effects_of(papers, stored)
        effects = effects.set((effects == UNCHANGED) & changes_flag(arriving, stored), CORRECTED)
        is_new = ~papers["version_id"].is_in(stored["version_id"].implode())
        known = papers.filter(~is_new, pl.col("version_id").is_first_distinct())
        informative = known.join(latest_of(stored), on=["version_id", *DETAILS], how="anti", nulls_equal=True)
        changed = pl.concat([papers.filter(effects.is_in([ADDED, CORRECTED])), informative])["paper_id"]
        kept = papers.filter(is_new | papers["paper_id"].is_in(changed.implode())).sort("version", maintain_order=True)
        store_versions(study, kept.unique("version_id", maintain_order=True))
    return effects


def latest_of(stored: pl.DataFrame) -> pl.DataFrame:
    return stored.sort("batch", maintain_order=True).unique("version_id", keep="last")


def replaced_versions(stored: pl.DataFrame) -> pl.DataFrame:
    """Each exported version that has been corrected, as `replaced`, beside the row that stands in its place."""
    held = latest_of(stored).drop_nulls("origin")
    place = held.select(place=pl.struct(record_key(), "version", "revised"))
    held = held.hstack(place)
    standing = held.sort("batch").unique("place", keep="last")
    pairs = held.select("place", replaced="version_id", replaced_batch="batch").join(standing, on="place")
    return pairs.filter(pl.col("replaced_batch") < pl.col("batch"))


def as_corrected(papers: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """An export that still has a row as it was before its correction does not bring that back."""
    standing = replaced_versions(stored).select("replaced", "version_id", "published_from", *IDENTITY)
    if standing.is_empty():
        return papers
    named = papers.with_columns(replaced=pl.when(pl.col("origin").is_not_null()).then("version_id"))
    return named.update(standing, on="replaced", include_nulls=True).drop("replaced")


def as_corrections(study: StudyFolder, papers: pl.DataFrame, stored: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows and the stored ones, with each mended row in one record with all that exports have said of its paper.

    A row is not mended if another file brought it, and it still stands there.
    """
    same_paper = ["paper_id", "date_only", "withdrawn"]
    held = as_held(papers, stored)
    was_replaced = pl.col("version_id").is_in(replaced_versions(stored)["replaced"].implode())
    is_mended = pl.col("origin").is_not_null() & ((pl.col("origin") == papers["origin"]) | was_replaced)
    mended = held.filter(is_mended)
    exported = latest_of(stored).drop_nulls("origin").join(mended, on=same_paper, how="semi", nulls_equal=True)
    records = exported.group_by(same_paper).agg(
        record=pl.col("origin").sort_by("batch", "origin").first(), retracted=pl.col("withdrawn_on").min()
    )

    def in_one_record(rows: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
        both = rows.join(records, same_paper, "left", nulls_equal=True, maintain_order="left")
        origin = pl.coalesce(pl.when(where).then("record"), "origin")
        withdrawn_on = pl.min_horizontal(pl.when(where).then("retracted"), "withdrawn_on")
        return both.with_columns(origin=origin, withdrawn_on=withdrawn_on).select(rows.columns)

    others = exported.join(mended, on="version_id", how="anti")
    moved = in_one_record(others, pl.lit(True))
    moved = moved.filter(moved["origin"] != others["origin"]).with_columns(
        batch=pl.lit(last_batch(study) + 1, pl.Int64)
    )
    store_versions(study, moved)
    rows = in_one_record(held, is_mended).with_columns(batch=pl.lit(last_batch(study) + 1, pl.Int64))
    return rows, pl.concat([stored, moved])


def changes_flag(papers: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    """Whether a table of the user's own says otherwise than the last about a paper's being withdrawn."""
    is_own, flagged = pl.col("origin").is_null(), pl.col("withdrawn_on").is_not_null().any()
    last = stored.filter(is_own).filter(pl.col("batch") == pl.col("batch").max().over("paper_id"))
    both = papers.join(last.group_by("paper_id").agg(was=flagged), "paper_id", "left", maintain_order="left")
    return both.select((is_own & (pl.col("was") != flagged.over("paper_id"))).fill_null(False)).to_series()


def as_held(papers: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """A version stays with the record that first brought it, and keeps the details that a row leaves out."""
    held = latest_of(stored)["version_id", "origin", "batch", *DETAILS]
    both = papers.join(held, "version_id", "left", suffix="_held", maintain_order="left")
    origin = pl.when(pl.col("batch_held").is_null()).then("origin").otherwise("origin_held")
    details = {name: pl.coalesce(name, f"{name}_held") for name in DETAILS}
    details |= {name: pl.min_horizontal(name, f"{name}_held") for name in ("recorded", "withdrawn_on")}
    # An export without the flag may just be an older one, so only the user's own table takes a withdrawal back.
    stands = pl.col("origin").is_not_null() | pl.col("withdrawn_on").is_not_null()
    details["withdrawn_on"] = pl.when(stands).then(details["withdrawn_on"]).min().over("version_id")
    return both.with_columns(origin.first().over("version_id"), **details).select(papers.columns)


def effects_of(arriving: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    """On the row's own record. Whether that is another record of a known paper shows only in the whole history."""
    earlier, records = log_rows(stored), arriving.select(record_key())
    met_before = arriving.filter(records[RECORD].is_in(earlier[RECORD].implode()))
    before, after = resolve_records(earlier), resolve_records(pl.concat([earlier, log_rows(met_before)]))
    in_use_before, in_use_after = before.drop_nulls("valid_from"), after.drop_nulls("valid_from")
    displaced = in_use_before.join(in_use_after, on=["version_id", "published_from", "published"], how="anti")
    unused = after.filter(pl.col("valid_from").is_null()).join(in_use_after, on=[RECORD, "text"], how="anti")

    def among(column: str, rows: pl.DataFrame) -> pl.Expr:
        return pl.col(column).is_in(rows[column].implode())

    effect = (
        pl.when(pl.col("origin").is_not_null() & ~pl.col("version_id").is_first_distinct())
        .then(pl.lit(UNCHANGED))
        .when(~among(RECORD, before))
        .then(pl.lit(ADDED))
        .when(among(RECORD, displaced))
        .then(pl.lit(CORRECTED))
        .when(among("version_id", in_use_after) & ~among("version_id", in_use_before))
        .then(pl.lit(ADDED))
        .when(among("version_id", unused))
        .then(pl.lit(OUTRANKED))
        .otherwise(pl.lit(UNCHANGED))
    )
    return arriving.hstack(records).select(effect=effect).to_series()
