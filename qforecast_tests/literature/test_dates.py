"""Dates that name a month, a year or another span."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.dates import read_spans
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, new_study, sql

SPELLINGS = {
    "2021-01-01 2021-12-31": "2021|2021.0|2021///|2021//|2021-00-00|2021 Winter|FAL-WIN 2021"
    "|2021///Spring|[2021]|2021年",
    "2021-06-01 2021-06-30": "2021-06|2021-6|2021/06//|2021/06/|2021-06-00|20210600|June 2021|2021 jun|Jun. 2021"
    "|06/2021|00.06.2021|2021.06|2021年6月|2021 Jun 15-21|Jun-2021",
    "2004-01-01 2004-02-29": "JAN-FEB 2004|2004 Jan-Feb|January/February 2004|2004 Jan 28-Feb 3|Jan – Feb, 2004",
    "2003-12-01 2004-01-31": "Dec 2003-Jan 2004|2003 Dec-2004 Jan",
    "2003-12-01 2005-01-31": "DEC-JAN 2004",
    "2003-01-01 2004-12-31": "2003-2004|2003/2004|Winter 2003-2004",
    "2021-04-01 2021-06-30": "2021 Q2|2021-Q2|2021 2nd Quarter",
    "None 2021-06-15": "2021-06-15|2021/06/15/|2021/06/15/online|JUN 15 2021|2021 Jun 15|15-Jun-2021|20210615"
    "|15.06.2021|2021 06 15|2021-06-15T10:00:00Z|15-Jun-2021 10:30",
    "None None": "June|Jun-21|2021-13|2021-02-30|31 Feb 2021|2004-2003|in press|2021 or so|0000|202106|21",
}


@pytest.mark.parametrize("span", SPELLINGS)
def test_a_date_is_read_as_every_day_that_it_may_be(span):
    cells = SPELLINGS[span].split("|")
    first, last = read_spans(pl.Series(cells), DateReader("file"))
    assert {cell: f"{a} {b}" for cell, a, b in zip(cells, first, last, strict=True)} == dict.fromkeys(cells, span)


def dated(*dates):
    return pl.DataFrame({"id": dates, "published": dates}).with_columns(
        title=pl.lit("On ember stars"), abstract=pl.lit("Text.")
    )


def test_a_paper_is_in_a_window_only_if_its_whole_span_is(tmp_path):
    add_papers(new_study(tmp_path), dated("2005", "2005-06", "2005-06-30", "2005-07", "2006", "2008"), LAST)
    literature, cutoff = Literature(StudyFolder(tmp_path)), date(2005, 6, 30)
    past, outcome = (
        set(literature.window("ember_stars", *days).papers["paper_id"])
        for days in ((date.min, cutoff), (cutoff, date(2008, 6, 30)))
    )
    assert (past, outcome) == ({"2005-06", "2005-06-30"}, {"2005-07", "2006"})


def test_a_narrower_date_corrects_a_wider_one_with_the_same_last_day(tmp_path):
    new_study(tmp_path)
    for spelt in ("2005", "2005-12"):
        add_papers(tmp_path, dated("2005").with_columns(published=pl.lit(spelt)), LAST)
    assert sql(tmp_path, "SELECT published_from, published FROM papers").rows() == [
        (date(2005, 12, 1), date(2005, 12, 31))
    ]
