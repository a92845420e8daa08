"""One date for a record, from all the dates that it gives."""

import polars as pl

from qforecast_assets.common.reading.paper_ids import announced_month
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.dates import first_possible_day, plain_year, read_spans, with_dates
from qforecast_assets.literature.papers.exported_rows import is_exported


def with_record_dates(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """`published` is the paper's earliest date. `recorded` is the record's own, later if it names a preprint."""
    return with_earliest_dates(with_dates(rows.with_columns(date_with_year()), dates), dates)


def date_with_year() -> pl.Expr:
    """Web of Science and RIS give `SEP 22` in one field, and its year in another."""
    day, year = pl.col("published"), plain_year()
    lacks_year = is_exported() & day.str.contains("[A-Za-z]") & ~day.str.contains(r"\d{4}")
    return pl.coalesce(pl.when(lacks_year).then(day + " " + year), day, year).alias("published")


def with_earliest_dates(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """The earliest of a record's issue, its release online and its preprint."""
    if rows["origin"].is_null().all():
        return rows.with_columns(recorded="published")
    first, last = first_possible_day(), pl.col("published")

    def take(rows: pl.DataFrame, start: pl.Expr, end: pl.Expr, is_better: pl.Expr) -> pl.DataFrame:
        chosen = pl.when(is_exported() & end.is_not_null() & is_better)
        return rows.with_columns(
            published_from=chosen.then(start).otherwise("published_from"), published=chosen.then(end).otherwise(last)
        )

    start, end = map(pl.lit, read_spans(rows.select(plain_year()).to_series(), dates))
    rows = take(rows, start, end, last.is_null())
    is_padded = pl.col("pads_dates") & (last.dt.day() == 1)
    period_end = pl.when(last.dt.month() == 1).then(last.dt.offset_by("11mo")).otherwise(last).dt.month_end()
    rows = take(rows, last, period_end, is_padded)
    start, end = map(pl.lit, read_spans(rows["online"], dates))
    rows = take(rows, start, end, last.is_null() | (end < last) | ((end == last) & (start.fill_null(end) > first)))
    rows = rows.with_columns(recorded="published")
    month = announced_month(pl.col("arxiv_id"))
    rows = take(rows, month, month.dt.month_end(), last.is_null() | (month.dt.month_end() < first))
    # bioRxiv and medRxiv put in a DOI the day of submission, and post the paper within days.
    places = pl.concat_str("doi", "other_ids", "other_dois", separator=" ", ignore_nulls=True)
    sent = places.str.extract(r"10\.(?:1101|64898)/(20\d\d\.\d\d\.\d\d)\.\d").str.to_date("%Y.%m.%d", strict=False)
    posted = sent.dt.offset_by("7d")
    return take(rows, sent, posted, last.is_null() | (posted < first))
