"""Dates that a spreadsheet has rewritten, which the year column gives away.

It takes `SEP 15` for that day of the year in which the file was opened, or for September 2015.
"""

from datetime import date

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.dates import plain_year, single_days

# The day from which spreadsheets count.
DAY_ZERO = date(1899, 12, 30)
# Web of Science now and then gives a year too, and that one is right.
AS_THE_SERVICE_WRITES = r"(?i)^(\d{4} [a-z]{3} \d\d?|[a-z]{3} \d\d? \d{4})$"
MONTH_AND_NUMBER = r"^(?<month>[A-Za-z]{3})[-/](?<number>\d\d)$"


def with_mended_dates(rows: pl.DataFrame, dates: DateReader, lacks_years: bool = False) -> pl.DataFrame:
    """`lacks_years` says that the service writes only a month and a day there, so these can be trusted."""
    if rows["year"].is_null().all() or rows["published"].is_null().all():
        return rows
    cell, year = pl.col("published"), plain_year().cast(pl.Int32, strict=False)
    serial = pl.lit(DAY_ZERO) + pl.duration(days=cell.str.extract(r"^(\d{5})(?:\.0+)?$").cast(pl.Int64))
    shown = cell.str.extract(r"^\d\d?-[A-Za-z]{3}-\d\d$", 0).str.to_date("%d-%b-%y", strict=False)
    day = pl.coalesce(serial, pl.when(lacks_years).then(shown), pl.lit(single_days(rows["published"], dates)))
    years_late, is_first = day.dt.year() - year, day.dt.day() == 1
    # `Sep-11` beside 2011 is a month. Beside another year it is a day, and is read as it stands.
    parts = cell.str.extract_groups(MONTH_AND_NUMBER).struct
    is_month = parts.field("number").cast(pl.Int32) == year % 100
    mended = [pl.when(is_month).then(pl.format("{} {}", parts.field("month"), year))]
    if lacks_years:
        was_rewritten = ~cell.str.contains(AS_THE_SERVICE_WRITES)
        month, month_and_day = (pl.format("{}-{}", year, day.dt.strftime(form)) for form in ("%m", "%m-%d"))
        mended.append(pl.when(was_rewritten).then(pl.when(is_first).then(month).otherwise(month_and_day)))
    else:
        # A paper may come out years before its issue, or a little after it. `SEP 3` as 2003-09-01 is neither.
        is_belied = (years_late > 1) | (is_first & (years_late < -1) & pl.col("paper_id").is_null())
        mended.append(pl.when(serial.is_not_null() & (years_late == 0)).then(day.cast(pl.String)))
        mended.append(pl.when(is_belied | serial.is_not_null()).then(year.cast(pl.String)))
    return rows.with_columns(published=pl.coalesce(*mended, cell))
