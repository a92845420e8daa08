"""The cutoffs and the horizon that a corpus's span allows."""

from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl
from dateutil.relativedelta import relativedelta

from qforecast_assets.study.settings import PUBLISHED_HORIZON_YEARS
from qforecast_assets.targets.attention.pipeline import first_training_day

# The first cutoff trains, the next two are backtests, and the last is the forecast.
CLOSED_WINDOWS = 3
# Subfields are found before the first cutoff, so it leaves them this share of the papers, if the span allows.
SHARE_BEFORE_FIRST = 0.1
FEWEST_PAPERS = 200


def last_whole_year(day: date) -> int:
    return (day + timedelta(days=1)).year - 1


def as_horizon(years: int) -> int:
    return min(max(years, 1), PUBLISHED_HORIZON_YEARS)


def default_horizon(papers: pl.DataFrame, complete: date) -> int:
    """The longest that leaves room for the closed windows."""
    first = max(first_training_day(papers), papers["published"].sort()[int(SHARE_BEFORE_FIRST * len(papers))])
    return as_horizon((last_whole_year(complete) - first.year) // CLOSED_WINDOWS)


def horizon_for(cutoffs: Sequence[date], papers: pl.DataFrame) -> int:
    """For cutoffs that the user gave. It does not depend on how far the papers go on after them."""
    days, last = sorted(cutoffs), max(cutoffs)
    if len(days) > 1:
        # The first trains the last but one, if there is such a cutoff, so that there can be a backtest.
        return as_horizon(relativedelta(days[max(len(days) - 2, 1)], days[0]).years)
    past = papers.filter(pl.col("published") <= last)
    return as_horizon((last.year - first_training_day(past).year) // 2 if len(past) else 1)


def default_cutoffs(papers: pl.DataFrame, complete: date, horizon_years: int) -> list[date]:
    """Ends of years, which a date like "2021" does not straddle, and then the last day that the corpus covers."""
    years = (last_whole_year(complete) - back * horizon_years for back in range(CLOSED_WINDOWS, 0, -1))
    ends = (date(year, 12, 31) for year in years if year >= 1900)
    return [*(day for day in ends if (papers["published"] <= day).sum() >= FEWEST_PAPERS), complete]
