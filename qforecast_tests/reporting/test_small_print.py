"""Figures that would mislead if they were drawn or rounded as they come."""

import re
from datetime import date
from types import SimpleNamespace

import polars as pl
import pytest

from qforecast_assets.reporting.charts.small_path import small_path
from qforecast_assets.reporting.charts.years import covered
from qforecast_assets.reporting.intervals import as_ratio
from qforecast_assets.reporting.report.cohorts import Listing
from qforecast_assets.study.cohort import Cohort

PAPERS = [0, 3, 400, 0, 1000]


def test_a_year_with_no_papers_or_a_few_strays_has_no_bar_and_is_no_part_of_the_past():
    assert covered(PAPERS) == [False, False, True, False, True]
    row = {"matches_by_year": [0, 3, 4, 0, 20], "papers_by_year": PAPERS, "share_now": 0.02}
    bars = re.findall(
        r'x="([\d.]+)".*?height="([\d.]+)"', small_path(row | {"share_high": None, "share_expected": None})
    )
    assert bars == [("0.0", "17.0"), ("62.7", "34.0")]
    years = pl.DataFrame({"end": [date(year, 12, 31) for year in range(2016, 2021)], "papers": PAPERS})
    assert Listing(Cohort(date(2020, 12, 31)), None, False, pl.DataFrame(), years=years).past_start == date(
        2017, 12, 31
    )


@pytest.mark.parametrize(
    ("ratio", "rose", "tag", "times"),
    [
        (1.002, True, "rose slightly", "just above"),
        (0.998, False, "did not rise", "at or just below"),
        (1.04, True, "rose slightly", "1.04 times"),
        (1.5, True, "rose", "1.50 times"),
    ],
)
def test_a_rise_that_rounding_would_hide_is_called_slight(ratio, rose, tag, times):
    listing = Listing(None, None, False, pl.DataFrame(), {"attention": SimpleNamespace(provisional=False)})
    assert listing.outcomes({"rose": rose, "seen_ratio": ratio})[0]["words"] == tag
    assert as_ratio(ratio, rose) == times
