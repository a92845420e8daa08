"""Holes in a corpus."""

from datetime import date, timedelta

import numpy as np

from qforecast_assets.literature.papers.holes import find_holes


def holes_among(days):
    return [(h.first, h.last) for h in find_holes(*np.unique(np.array(days, "datetime64[D]"), return_counts=True))]


def test_strays_do_not_fill_a_hole_and_conferences_do_not_make_one():
    daily = [date(2000, 1, 1) + timedelta(days=n // 3) for n in range(12_000)]
    strays = [date(2004, 1, 1) + timedelta(days=30 * n) for n in range(1, 24)]
    holed = [day for day in daily if day.year not in (2004, 2005)]
    assert holes_among(holed + strays) == [(date(2004, 1, 1), date(2005, 12, 31))]
    meetings = [date(year, month, 1) for year in range(2000, 2012) for month in (6, 7, 11)] * 300
    assert holes_among(meetings) == []
    assert holes_among([day for day in meetings if day.year not in (2004, 2005)]) == [
        (date(2003, 11, 2), date(2006, 5, 31))
    ]
