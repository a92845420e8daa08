"""A paper's date as a span of days: `published_from` is the first that it may be, and `published` the last.

So a paper was certainly out by `published`, and whatever compares that with a cutoff cannot leak.
"""

import re
from calendar import monthrange
from datetime import date

import numpy as np
import polars as pl
from dateutil.parser import parserinfo

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.common.reading.values import DateReader

Span = tuple[date, date]
MONTHS = {name.lower(): number for number, names in enumerate(parserinfo.MONTHS, 1) for name in names}
# Journals and hemispheres disagree about when a season is, so it says no more than its year.
SEASONS = {"spring", "spr", "summer", "sum", "autumn", "aut", "fall", "fal", "winter", "win"}
QUARTER = re.compile(r"\bq([1-4])\b|\b([1-4])(?:st|nd|rd|th) quart(?:er)?\b")
# A part that is not known is absent, blank or zero. A spreadsheet's 2021.0 and 2021.5 give only their year.
IN_FIGURES = [
    re.compile(r"(?P<year>\d{4})(?:[.,]\d|0000|-00-00|年)?"),
    re.compile(r"(?P<year>\d{4}) ?[-/. 年] ?(?P<month>\d\d?)(?:[-/. ]00?|[-/.月])?"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)00"),
    re.compile(r"(?:00?[-/.])?(?P<month>\d\d?)[-/. ](?:00?[-/.])?(?P<year>\d{4})"),
]
# RIS writes year/month/day/anything else, and keeps the slashes of the parts that it leaves out.
RIS_TAIL = r"^(\d{4}/\d*/\d*)/.*|^(\d{4}/\d*/?)$"


def months_span(first_year: int, first_month: int, last_year: int, last_month: int) -> Span | None:
    try:
        first = date(first_year, first_month, 1)
        last = date(last_year, last_month, monthrange(last_year, last_month)[1])
    except ValueError:
        return None
    return (first, last) if first <= last else None


def span_in_figures(text: str) -> Span | None:
    for pattern in IN_FIGURES:
        if found := pattern.fullmatch(text):
            year, month = int(found["year"]), int(found.groupdict().get("month", 0))
            return months_span(year, month or 1, year, month or 12)
    return None


def span_in_words(text: str) -> Span | None:
    """Whole months. Days count only in a range, since a single day is not this function's to read."""
    quarters = [int(short or long) for short, long in QUARTER.findall(text)]
    years, months, days = [], [month for quarter in quarters for month in (3 * quarter - 2, 3 * quarter)], []
    for word in re.findall(r"[a-z]+|\d+|[^-–—/.,()\[\] ]", QUARTER.sub(" ", text)):
        if re.fullmatch("[0-9]{4}", word):
            years.append(int(word))
        elif re.fullmatch("[0-9]{1,2}", word):
            days.append(word)
        elif word in MONTHS:
            months.append(MONTHS[word])
        elif word not in SEASONS | {"to", "and", "&"}:
            return None
    days_in_range = months and (len(months) > 1 or re.search(r"(?<!\d)\d\d? ?[-–] ?\d\d?(?!\d)", text))
    if not years or (days and not days_in_range):
        return None
    first, last = (months[0], months[-1]) if months and SEASONS.isdisjoint(re.findall("[a-z]+", text)) else (1, 12)
    # "Dec-Jan 2004" may begin or end in 2004.
    unsure = len(years) == 1 and first > last
    return months_span(years[0] - unsure, first, years[-1] + unsure, last)


def read_spans(cells: pl.Series, days: DateReader) -> tuple[pl.Series, pl.Series]:
    """Each cell's first day, null if it names a single one, and its last day, null if it cannot be read."""
    cells = cells.str.normalize("NFKC").str.replace(RIS_TAIL, "$1$2").str.strip_chars_end("/")
    timed_or_plain = cells.str.contains(r":|^\d{4}-\d\d-(0[1-9]|[1-3]\d)$")
    spans = {
        text: span
        for text in cells.filter(~timed_or_plain).unique()
        if (span := span_in_figures(text) or span_in_words(text.lower()))
    }
    first, last = (
        cells.replace_strict({text: span[end] for text, span in spans.items()}, default=None, return_dtype=pl.Date)
        for end in (0, 1)
    )
    return first, last.fill_null(days(cells.set(last.is_not_null(), None)))


def single_days(cells: pl.Series, days: DateReader) -> pl.Series:
    """Null where a cell names a span, lists arXiv's versions, or cannot be read."""
    first, last = read_spans(cells.set(cells.str.contains(r"^\[|GMT$").fill_null(False), None), days)
    return last.set(first.is_not_null(), None)


def plain_year() -> pl.Expr:
    """A spreadsheet takes a year for a number, and may save it as 2,004 or 2004.0."""
    return pl.col("year").str.replace(r"^([12])[,.' ]?(\d{3})(?:[.,]0+|0*[eE]\+?0?3)?$", "${1}${2}")


def with_dates(rows: pl.DataFrame, dates: DateReader) -> pl.DataFrame:
    """From the text of `published` and `revised`, which stays in `spelt` and `spelt_revised`."""
    stamps = pl.col("published").str.extract_all(r"[A-Z][a-z]{2}, \d{1,2} [A-Z][a-z]{2} \d{4} [\d:]+ GMT")
    days = stamps.list.eval(pl.element().str.extract(r"\d+ \w+ \d+", 0).str.to_date("%d %b %Y", strict=False))
    rows = rows.with_columns(version_dates=pl.when(days.list.len() > 0).then(days), spelt="published")
    first, last = read_spans(rows.select(pl.when(pl.col("version_dates").is_null()).then("published"))[:, 0], dates)
    return rows.with_columns(
        spelt_revised="revised",
        published_from=first,
        published=pl.coalesce(pl.col("version_dates").list.first(), last),
        revised=pl.coalesce(pl.col("version_dates").list.max(), read_spans(rows["revised"], dates)[1]),
    )


def first_possible_day() -> pl.Expr:
    """Where a date names its day, `published_from` may be null or absent."""
    return pl.coalesce("^published_from$", "published").alias("published_from")


def published_between(after: date, through: date) -> pl.Expr:
    """A paper is in a window only if every day that its date may be is."""
    return (first_possible_day() > after) & (pl.col("published") <= through)


def straddles(day: date) -> pl.Expr:
    """Its date may be on either side of the end of this day."""
    return (first_possible_day() <= day) & (pl.col("published") > day)


def ages_on(day: date, papers: pl.DataFrame) -> np.ndarray:
    """In years, from the middle of each paper's span."""
    first, last = (np.datetime64(day) - days.to_numpy() for days in papers.select(first_possible_day(), "published"))
    return np.asarray((first + last).astype(float) / 2 / DAYS_PER_YEAR)
