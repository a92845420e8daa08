"""Tables that write an unknown day as the first of its month, or as 1 January.

Far too many papers on such days show it. A month is judged by the year that ends with it, so that later rows do not
change how earlier ones are dated (rule 1). Only a table's first year, or first few rows, must be judged together.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.dates import single_days

# A thin year is judged with the rows nearest to it.
JUDGED_ROWS = 10
# By chance, one paper in thirty is of the first of a month.
FIRSTS_SHARE, FEWEST_FIRSTS = 0.25, 5


def without_padding(
    batches: Iterable[pl.DataFrame], read_dates: Callable[[], Iterable[pl.DataFrame]], dates: DateReader
) -> Iterator[pl.DataFrame]:
    """`read_dates` goes through the whole table again. It is called only if some paper is of a first."""
    meanings = None
    for rows in batches:
        days = single_days(rows["published"], dates)
        if meanings is None and (days.dt.day() == 1).any():
            meanings = padded_days(pl.concat(single_days(part["published"], dates) for part in read_dates()))
        meant = days.replace_strict(meanings or {}, default=None, return_dtype=pl.String)
        yield rows.with_columns(published=pl.coalesce(meant, "published")) if meanings else rows


def padded_days(days: pl.Series) -> dict[date, str]:
    """Each day that stands for more, and the month or the year that it stands for."""
    days = days.drop_nulls().sort()
    months, meanings = days.dt.year() * 12 + days.dt.month(), {}
    for first in days.filter(days.dt.day() == 1).unique():
        last_month = max(first.year * 12 + first.month, months[0] + 11)
        end = max(months.search_sorted(last_month, "right"), min(JUDGED_ROWS, len(days)))
        start = max(0, min(months.search_sorted(last_month - 11), end - JUDGED_ROWS))
        if meaning := meaning_of(first, days[start:end]):
            meanings[first] = meaning
    return meanings


def meaning_of(first: date, days: pl.Series) -> str | None:
    others = days.filter(days.dt.ordinal_day() > 1)
    new_years, firsts = len(days) - len(others), int((others.dt.day() == 1).sum())
    if first.month == 1 and new_years >= FEWEST_FIRSTS and new_years > 2 * max(others.unique_counts(), default=0):
        return f"{first:%Y}"
    if new_years + firsts >= FEWEST_FIRSTS and firsts > FIRSTS_SHARE * len(others):
        return f"{first:%Y-%m}"
    return None
