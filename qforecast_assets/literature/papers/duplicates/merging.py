"""From each record's history to each paper's.

On any day a paper is its earliest record, among those that were out and linked by that day. So neither a later
record nor a later link changes an earlier window (rule 1).
"""

from datetime import date

import polars as pl
from scipy.cluster.hierarchy import DisjointSet

# Of two spans that end on one day, the narrower says more.
EARLIEST_FIRST = [pl.col("published"), -pl.col("published_from").cast(pl.Int32)]
MERGES = {"record": pl.UInt64, "lead": pl.UInt64, "merged_on": pl.Date, "withdrawn_on": pl.Date}


def dated_by_bare_records(versions: pl.DataFrame, claims: pl.DataFrame) -> pl.DataFrame:
    """A record without an abstract gives its date to those that come out after it and share one of its ids."""
    records = versions.select("record", "date_only", "known_from", "published_from", "published").unique("record")
    claims = claims["record", "key"].join(records, on="record")
    offers = claims.filter("date_only").join(claims.remove("date_only"), on="key", suffix="_text")
    offers = offers.filter(pl.col("known_from") <= pl.col("known_from_text"))
    dates = offers.select("published_from", "published", record="record_text")
    own = records.join(dates, on="record", how="semi").select(dates.columns)
    return versions.update(pl.concat([dates, own]).sort(EARLIEST_FIRST).unique("record", keep="first"), on="record")


def rank_records(versions: pl.DataFrame) -> pl.DataFrame:
    """A row for each record. The lower its `rank`, the better it stands for its paper."""
    in_use = pl.col("valid_from").is_not_null()
    best = versions.sort(
        pl.col("date_only") | pl.col("is_notice"),
        "date_only",
        *EARLIEST_FIRST,
        ~in_use,
        pl.col("dated").is_null(),
        "withdrawn",
        # Of two records with one date, the one that the study had first, since the other may hold later words.
        pl.col("first_batch").min().over("record"),
        "paper_id",
        "version_id",
    )
    return best.unique("record", keep="first", maintain_order=True).with_row_index("rank")


def replay_links(records: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """For each linked record: its paper's `lead` record, the day on which it gave way, and its paper's withdrawal."""
    linked = records.filter(pl.col("record").is_in(pl.concat([links["record"], links["other"]]).implode()))
    rank, named_by, withdrawn_on = (
        dict(linked["record", name].iter_rows()) for name in ("rank", "named_by", "withdrawn_on")
    )
    papers, leads, merged_on = DisjointSet(rank), {record: record for record in rank}, dict[int, date]()
    in_order = links.sort("day", "unless", maintain_order=True)["record", "other", "day", "unless"]
    for one, other, day, unless in in_order.iter_rows():
        lead, copy = sorted((leads[papers[one]], leads[papers[other]]), key=rank.__getitem__)
        if lead == copy or named_by[lead] & named_by[copy] & unless:
            continue
        papers.merge(one, other)
        leads[papers[one]], merged_on[copy] = lead, day
        named_by[lead] |= named_by[copy]
        if withdrawn_on[copy]:
            withdrawn_on[lead] = min(withdrawn_on[lead] or date.max, max(withdrawn_on[copy], day))
    rows = [(record, leads[papers[record]], merged_on.get(record), withdrawn_on[record]) for record in rank]
    return pl.DataFrame(rows, MERGES, orient="row")


def merge_records(versions: pl.DataFrame, records: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """A record that has given way keeps its own id and date only if some window can hold it."""
    merges = replay_links(records, links)
    leads = records.select("paper_id", "published_from", "published", lead="record")
    texts = versions.remove("date_only").update(merges["record", "withdrawn_on"], on="record")
    texts = texts.join(merges.drop("withdrawn_on").join(leads, on="lead"), on="record", how="left", suffix="_lead")
    merged_on = pl.col("merged_on")
    stood_alone = merged_on.is_null() | (merged_on > pl.col("known_from"))
    is_used = merged_on.is_null() | (merged_on > pl.max_horizontal("valid_from", "known_from"))
    return texts.with_columns(
        *(
            pl.when(stood_alone).then(name).otherwise(f"{name}_lead")
            for name in ("paper_id", "published_from", "published")
        ),
        valid_from=pl.when(is_used).then("valid_from"),
        valid_until=pl.when(is_used, pl.col("valid_from").is_not_null()).then(
            pl.min_horizontal("valid_until", merged_on)
        ),
        merged_into=pl.when(merged_on.is_not_null()).then("paper_id_lead"),
    )
