"""Dates that name a month, a year or another span."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.common.dates import today
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.completeness import inferred_day
from qforecast_assets.literature.papers.dates import ages_on, read_spans
from qforecast_assets.literature.papers.holes import find_holes, papers_per_span, spread_over_days
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, new_study, real_data, sql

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


def history_of(cells):
    first, last = read_spans(pl.Series(cells), DateReader("file"))
    return pl.DataFrame({"published_from": first, "published": last}).with_row_index("paper_id")


def surveyed(cells):
    spans = papers_per_span(history_of(cells))
    return [str(inferred_day(spans, date.min)), *map(str, find_holes(*spread_over_days(spans)))]


def test_a_paper_ages_from_the_middle_of_its_span():
    ages = ages_on(date(2021, 12, 31), history_of(["2021", "2018", "2020-12-31"]))
    assert ages == pytest.approx([0.5, 3.5, 1], abs=0.01)


def each(pattern, years, count=1, months=range(1, 13), days=range(1, 29)):
    return list({pattern.format(y=y, m=m, d=d): 0 for y in years for m in months for d in days}) * count


YEAR, MONTH, DAY, DECADE = "{y}", "{y}-{m:02}", "{y}-{m:02}-{d:02}", range(2001, 2011)
BUT_2005, MEETINGS, HOLE = set(DECADE) - {2005}, (6, 7, 11), "from 2005-01-01 to 2005-12-31"
CORPORA = {
    "years": (each(YEAR, DECADE, 300), ["2010-12-31"]),
    "years, exported in June": (each(YEAR, DECADE, 300) + ["2011"] * 150, ["2010-12-31"]),
    "years, and some dated ahead": (each(YEAR, DECADE, 300) + ["2011"] * 200 + ["2012"] * 45, ["2010-12-31"]),
    "years, one missing": (each(YEAR, BUT_2005, 300), ["2004-12-31", HOLE]),
    "years, up to this one": (each(YEAR, range(2001, today().year + 1), 300), [f"{today().year - 1}-12-31"]),
    "years, and then days": (each(YEAR, range(1995, 2001), 300) + each(DAY, DECADE), ["2010-12-28"]),
    "months, the last cut short": (each(MONTH, DECADE, 40) + ["2011-01"] * 40 + ["2011-02"] * 20, ["2011-01-31"]),
    "months, a year missing": (each(MONTH, BUT_2005, 40) + ["2005-06"] * 5, ["2004-12-31", HOLE]),
    "days, and a few years": (each(DAY, DECADE) + each(DAY, [2011], 1, [1, 2]) + ["2011"] * 40, ["2011-02-28"]),
    "conferences by month": (each(MONTH, DECADE, 200, MEETINGS) + each(YEAR, DECADE, 9), ["2010-12-31"]),
    "conferences that last for weeks": (each(DAY, DECADE, 8, MEETINGS), ["2010-12-31"]),
    "conferences, the last to come": (each(MONTH, DECADE, 200, MEETINGS) + ["2011-06"] * 200, ["2011-06-30"]),
    "conferences, a year missing": (
        each(MONTH, BUT_2005, 200, MEETINGS),
        ["2004-12-31", "from 2004-12-01 to 2006-05-31"],
    ),
    "a conference every other year": (each(MONTH, range(2002, 2013, 2), 500, [5]), ["2012-05-31"]),
}


@pytest.mark.parametrize("name", CORPORA)
def test_the_complete_day_and_the_holes(name):
    cells, expected = CORPORA[name]
    assert surveyed(cells) == expected


@pytest.mark.parametrize("year", range(2018, 2025))
def test_the_acl_anthology_is_whole_to_the_end_of_any_year(year):
    cells = pl.read_parquet(real_data("corpora/acl.parquet"), columns=["published"])["published"]
    assert surveyed(cells.filter(cells.str.head(4) <= str(year))) == [f"{year}-12-31"]
