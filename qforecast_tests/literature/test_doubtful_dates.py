"""Dates that say more than is known: rewritten by a spreadsheet, padded, or of a year that had not ended."""

import json
import os
import random
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from qforecast_assets.common.reading import formats
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import new_study, real_data, sql
from qforecast_tests.literature.test_dates import MONTH, each, surveyed
from qforecast_tests.literature.test_exports import ingest
from qforecast_tests.literature.test_replies import rows_of
from qforecast_tests.standins.openalex import as_work

SPANS = "SELECT published_from::TEXT || ' ' || published::TEXT AS span FROM papers ORDER BY title"
DAY, SEPTEMBER, YEAR = "2011-09-15 2011-09-15", "2011-09-01 2011-09-30", "2011-01-01 2011-12-31"
SHEETS = {
    ("TI", "AB", "PD", "PY"): {
        **dict.fromkeys(["SEP 15", "2024-09-15", "2024-09-15 00:00:00", "9/15/2024", "45550", "15-Sep", "Sep-15"], DAY),
        **dict.fromkeys(["2015-09-01", "2011-09-01", "Sep-11"], SEPTEMBER),
        "2024-02-29": YEAR,
        "2012 JAN 5": "2012-01-05 2012-01-05",
        "15-Sep-24": DAY,
    },
    ("title", "abstract", "date", "year"): {
        **dict.fromkeys(["2024-09-15", "45550", "2003-09-01"], YEAR),
        "40801": DAY,
        "2010-12-20": "2010-12-20 2010-12-20",
    },
}


@pytest.fixture
def study(template):
    return template("empty", new_study)


def papers(dates):
    number = pl.int_range(pl.len()).cast(pl.String).str.zfill(5)
    rows = pl.DataFrame({"date": list(map(str, dates))})
    return rows.select(title="Embers " + number, abstract="Kind " + number + " glows.", date="date")


@pytest.mark.parametrize("header", SHEETS)
def test_the_year_column_overrules_a_spreadsheet_s_date(study, header):
    rows = papers(SHEETS[header]).with_columns(year=2011)
    ingest(study, "a.csv", rows.rename(dict(zip(rows.columns, header, strict=True))).write_csv())
    assert dict(zip(SHEETS[header], sql(study, SPANS)["span"], strict=True)) == SHEETS[header]


def test_openalex_s_first_of_the_month_is_the_month(study):
    ingest(study, "a.json", json.dumps([as_work(1, "Embers", "They glow.", "2011-09-01")]))
    assert sql(study, SPANS)["span"].to_list() == [SEPTEMBER]


def dates_read(folder, dates):
    return rows_of(folder, papers(dates).with_row_index("id").write_csv(), "a.csv")["published"].to_list()


EXACT = [str(date(2008, 1, 1) + timedelta(days=day)) for day in range(1096)]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([f"{year}-01-01" for year in range(2001, 2011)], [str(year) for year in range(2001, 2011)]),
        (each(MONTH + "-01", [2010, 2011], 3), each(MONTH, [2010, 2011], 3)),
        (EXACT, EXACT),
        (EXACT + ["2009-01-01"] * 40, [day.replace("2009-01-01", "2009") for day in EXACT] + ["2009"] * 40),
        (["2015-01-01", "2015-03-01"], ["2015-01-01", "2015-03-01"]),
    ],
    ids=["years", "months", "days", "days and years", "too few to tell"],
)
def test_padding_is_known_by_too_many_firsts(tmp_path, dates, expected):
    assert dates_read(tmp_path, dates) == expected


@pytest.mark.parametrize("seed", range(5))
def test_later_rows_do_not_change_how_earlier_ones_are_dated(tmp_path, seed):
    rng, dates = random.Random(seed), []
    for year in range(2001, 2007):
        form = rng.choice(["%Y-01-01", "%Y-%m-01", "%F"])
        dates += sorted(f"{date(year, 1, 1) + timedelta(days=rng.randrange(365)):{form}}" for _ in range(60))
    earlier = [day for day in dates if day <= f"{2002 + seed}-06-30"]
    assert dates_read(tmp_path, dates)[: len(earlier)] == dates_read(tmp_path, earlier)


def test_padding_is_judged_over_the_whole_file_and_not_a_batch(tmp_path):
    firsts = ["2009-03-01"] * 20
    dates = (EXACT * 30)[: formats.BATCH_ROWS] + firsts
    assert dates_read(tmp_path, dates)[-20:] == firsts


def years(*counts):
    return [str(2001 + number) for number, count in enumerate(counts) for _ in range(count)]


def test_a_growing_field_s_last_year_is_held_against_its_trend():
    assert surveyed(years(100, 150, 225, 340, 500)) == ["2005-12-31"]
    assert surveyed(years(100, 150, 225, 340, 500 * 7 // 12)) == ["2004-12-31"]


def test_the_few_papers_with_a_month_show_where_a_year_stops():
    earlier = years(*[300] * 5) + each(MONTH, range(2001, 2005), 4)
    assert surveyed(earlier + each(MONTH, [2005], 4)) == ["2005-12-31"]
    assert surveyed(earlier + each(MONTH, [2005], 4, range(1, 8))) == ["2004-12-31"]


@pytest.mark.parametrize(
    ("name", "last"), [("acl", 2024), ("archaeology", 2022), ("liver_aging", 2023), ("q_bio", 2019), ("finance", 2019)]
)
def test_a_real_corpus_s_last_year_is_whole_by_its_count_alone(name, last):
    cells = pl.read_parquet(real_data(f"corpora/{name}.parquet"), columns=["published"])["published"]
    cells = cells.cast(pl.String).str.head(4)
    assert surveyed(cells.filter(cells.is_between(pl.lit("2004"), pl.lit(str(last)))))[0] == f"{last}-12-31"


def complete_after(study, name, rows, saved):
    path = study.parent / name
    rows.write_csv(path)
    os.utime(path, (saved.timestamp(),) * 2)
    ingest_papers(StudyFolder(study), [path])
    return StudyFolder(study).complete_through.year


def test_a_file_is_not_complete_beyond_the_day_it_was_made(study):
    rows, july, later = papers(years(40, 40, 40, 40)), datetime(2004, 7, 20), datetime(2010, 1, 5)
    assert complete_after(study, "a.csv", rows, july) == 2003
    assert complete_after(study, "older.csv", rows.head(5), later) == 2003
    assert complete_after(study, "stated.csv", rows.with_columns(date_of_export=july.date()), later) == 2003
    assert complete_after(study, "b.csv", rows, later) == 2004
    assert complete_after(study, "a.csv", rows, july) == 2004


def test_a_clock_that_was_wrong_is_not_believed(study):
    assert complete_after(study, "a.csv", papers(years(40, 40, 40)), datetime(1980, 1, 2)) == 2003
