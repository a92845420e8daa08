"""Days and windows."""

import re
from datetime import UTC, date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from qforecast_assets.common.errors import QforecastError

DAYS_PER_YEAR = 365.25


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def add_years(day: date, years: int) -> date:
    return day + relativedelta(years=years)


def years_between(after: date, through: date) -> str:
    first = after + timedelta(days=1)
    if (through.month, through.day) != (12, 31):
        return f"{first:%b %Y} to {through:%b %Y}"
    return f"{first.year} to {through.year}" if first.year < through.year else str(through.year)


def parse_cutoff(text: str) -> date:
    """Only YYYY-MM-DD is a cutoff, so that one day never has two partition keys."""
    try:
        if re.fullmatch(r"(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}", text):
            return date.fromisoformat(text)
    except ValueError:
        pass
    raise QforecastError(f"{text!r} is not a valid date. Write it as YYYY-MM-DD, such as 2016-12-31.")


def share_elapsed(cutoff: date, window_end: date, day: date | None) -> float:
    """How much of an outcome window lies on or before a day."""
    if day is None:
        return 0.0
    return min(max((day - cutoff) / (window_end - cutoff), 0.0), 1.0)
