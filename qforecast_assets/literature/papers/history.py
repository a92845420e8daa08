"""From every row ever stored to each paper's date, and the text that was current on each day."""

from collections.abc import Callable
from datetime import date

import polars as pl

from qforecast_assets.common.reading.paper_ids import announced_month, earliest_public_day
from qforecast_assets.literature.papers.boilerplate.recurring import with_cuts
from qforecast_assets.literature.papers.dates import published_between
from qforecast_assets.literature.papers.duplicates.by_id import KEYS, NOBODY, id_links, sharing
from qforecast_assets.literature.papers.duplicates.merging import dated_by_bare_records, merge_records, rank_records

PAPER = "paper_id"
# All that one source has said of a paper. The tables that give it an id of the user's own are one source.
RECORD = "record"
NEVER = date.max
COLUMNS = [
    "version_id", PAPER, "published_from", "published", "dated", "withdrawn", "withdrawn_on", "valid_from",
    "valid_until", "known_from", "merged_on", "merged_into", "text",
]  # fmt: skip


def resolve_history(log: pl.DataFrame, text_links: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """A row for each version, with the days on which it is the text to use. Those are null if it never is.

    `log` has a row for each arrival of a version. Its `text` is equal for two rows that hold the same words.
    """
    is_cut = pl.col("cut_from").is_not_null()
    arrivals = log.remove(is_cut)
    versions = resolve_records(arrivals)
    named = arrivals.select("version_id", *KEYS).join(versions["version_id", RECORD, "text_known"], on="version_id")
    if versions["date_only"].any():
        versions = dated_by_bare_records(versions, sharing(named.with_columns(rank=0), KEYS))
    records = rank_records(versions)
    texts = versions.drop_nulls("valid_from").remove(pl.any_horizontal("date_only", "withdrawn"))
    links = [id_links(named.join(records[RECORD, "rank"], on=RECORD)), text_links(texts).with_columns(unless=NOBODY)]
    merged = merge_records(versions, records, pl.concat(links, how="diagonal")).select(*COLUMNS, "text_known")
    return with_cuts(merged, log.filter(is_cut)).select(COLUMNS).sort(PAPER, "version_id")


def resolve_records(log: pl.DataFrame) -> pl.DataFrame:
    """The same, as if each record were a paper of its own."""
    # A notice that has taken a text's place is a record apart, but its source may still take it back.
    is_latest = pl.col("batch") == pl.col("batch").max().over("source")
    versions = (
        log.lazy()
        .drop(set(KEYS) - {"paper_id_key"})
        .with_columns(first_batch=pl.col("batch").min().over("version_id"), stated="published")
        .sort("batch")
        .unique("version_id", keep="last")
        .with_columns(withdrawn_on=pl.when(is_latest).then("withdrawn_on"))
        .with_columns(pl.col("withdrawn_on").min().over(RECORD))
    )
    versions = versions.drop("published_from", "published").join(publication_dates(versions), on=RECORD)
    versions = versions.with_columns(dated=text_date()).with_columns(in_use=dated_in_use() | undated_in_use())
    # A record that is dated by its preprint holds the article's words.
    public = pl.max_horizontal("recorded", earliest_public_day(pl.col(PAPER)))
    spans = (
        versions.filter("in_use")
        .sort(RECORD, "dated", pl.when(pl.col("dated").is_not_null()).then("version"), *correction_order())
        .select("version_id", RECORD, valid_from=pl.max_horizontal(pl.col("dated").fill_null(date.min), public))
        .select("version_id", "valid_from", valid_until=pl.col("valid_from").shift(-1).over(RECORD).fill_null(NEVER))
        .filter(pl.col("valid_from") < pl.col("valid_until"))
    )
    kept = versions.select(
        *("version_id", PAPER, "paper_id_key", RECORD, "published_from", "published", "dated", "text", "first_batch"),
        *("withdrawn", "withdrawn_on", "is_notice", "date_only", "named_by"),
        known_from=pl.max_horizontal("published", public).min().over(RECORD),
        text_known=pl.max_horizontal("published", "dated", public),
    )
    return kept.join(spans, on="version_id", how="left").collect()


def correction_order() -> list[pl.Expr]:
    """Of two texts with one date, the last in this order stands: the later ingest, then the earlier version."""
    return [pl.col("batch"), -pl.col("version"), pl.col("version_id")]


def publication_dates(versions: pl.LazyFrame) -> pl.LazyFrame:
    """What the latest ingest says of version 1. A row of a later version with a single date may give its own."""
    of_first_version = (pl.col("version").fill_null(1) == 1) | (pl.col("revised") > pl.col("stated")).fill_null(False)
    month_end = announced_month(pl.col(PAPER)).dt.month_end()
    at_the_latest = pl.when(pl.col("stated") > month_end.dt.offset_by("7d")).then(month_end).otherwise("stated")
    return (
        versions.with_columns(
            doubt=pl.when(of_first_version).then(0).otherwise("version"),
            published=pl.when(of_first_version).then("stated").otherwise(at_the_latest),
        )
        .with_columns(published_from=pl.min_horizontal("published_from", "published"))
        .sort("doubt", -pl.col("batch"), "published", "published_from")
        .unique(RECORD, keep="first")
        .select(RECORD, "published_from", "published")
    )


def text_date() -> pl.Expr:
    """Null if the row does not say when its text was written."""
    return (
        pl.when(pl.col("version") == 1)
        .then("published")
        .when(pl.col("revised") >= pl.col("published_from"))
        .then("revised")
        .when((pl.col("version") > 1) & (pl.col("stated") > pl.col("published")))
        .then("stated")
    )


def dated_in_use() -> pl.Expr:
    """A later ingest corrects an earlier one's row of the same version or, with no number, of the same words."""
    number = pl.coalesce("version", pl.when(pl.col("revised") == pl.col("stated")).then(1))
    dated = pl.col("dated").is_not_null()
    same_version = [pl.col(RECORD), dated, number, pl.when(number.is_null()).then("text")]
    return dated & (pl.col("batch") == pl.col("batch").max().over(same_version))


def undated_in_use() -> pl.Expr:
    """Files hold a paper's latest text. So beside dated texts, an undated one serves only if it may be the first."""
    dated = pl.col("dated").is_not_null()
    came_first = pl.col("first_batch") <= pl.when(dated).then("first_batch").min().over(RECORD)
    is_copy = dated.any().over(RECORD, "text")
    may_be_first = came_first & ~is_copy & pl.col("version").is_null() & ~pl.col("has_version_dates").any().over(RECORD)
    return ~dated & (~dated.any().over(RECORD) | may_be_first)


def current_on(day: date) -> pl.Expr:
    return ((pl.col("valid_from") <= day) & (pl.col("valid_until") > day)).fill_null(False)


def current_between(after: date, through: date) -> pl.Expr:
    """Papers first published in a span, each in the text that was current at its end, unless withdrawn by then."""
    is_withdrawn = pl.col("withdrawn") | (pl.col("withdrawn_on") <= through).fill_null(False)
    return published_between(after, through) & current_on(through) & ~is_withdrawn


def known_on(history: pl.DataFrame, day: date = NEVER) -> pl.DataFrame:
    """Without the records that were not out by that day, or were known to be copies."""
    return history.filter(pl.col("known_from") <= day, (pl.col("merged_on") > day).fill_null(True))


def count_left_out(history: pl.DataFrame, after: date, through: date) -> int:
    """Papers of a span that are held only in a text from after its end."""
    known = known_on(history, through).filter(published_between(after, through))
    return len(known.group_by(PAPER).agg(held=current_on(through).any()).filter(~pl.col("held")))
