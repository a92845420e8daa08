from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.papers.boilerplate.notices import without_notices
from qforecast_tests.helpers import column, new_study, qf, sql
from qforecast_tests.literature.invented import ingest, paper, prose, window

TEXT = "Newts grow slowly in shade."
NOTICES = [
    " © 2015 Pond Press.",
    " (© 2015 POND Verlag GmbH & Co. KGaA)",
    " (C) 2004 Pond Press. All rights reserved.",
    " <CopyrightInformation>© 2015 The Authors.</CopyrightInformation>",
    " [copyright] 2015 Pond Press.",
    " Copyright Published by Pond Press.",
    " [ABSTRACT FROM AUTHOR] Copyright of Ponds is the property of Pond Press. " + "It may not be copied. " * 30,
    "(ABSTRACT TRUNCATED AT 250 WORDS)",
    " This is an open access article under a CC BY licence.",
    " This work is licensed under a Creative Commons licence.",
    " REFERENCES 1. Roe B. Why toads? Ponds. 2011;4:1-9.",
    " References Roe, B. and Poe, C. (2011). Why toads?",
    " (J Ponds 2008;48:1528-1539.)",
]
CONTENT = [
    "We find (a) no toads. (b) Few frogs. (c) 2000 newts in all.",
    "Models copy books. Copyright law has not kept up.",
    "We release the tool. It is licensed under the GPL.",
    "We study pronouns. References to people rose after 2010.",
    "We used PondLab© to count them.",
]
LICENCE = (
    "Readers may share this text freely if they credit its source. Ask us at https://example.org/{} before selling it."
)


def bare(text):
    return pl.select(without_notices(pl.lit(text))).item()


@pytest.fixture
def study(template):
    return template("empty", new_study)


@pytest.mark.parametrize("notice", NOTICES, ids=lambda notice: notice[:20])
def test_a_notice_is_cut(notice):
    assert bare(TEXT + notice) == TEXT


@pytest.mark.parametrize("text", CONTENT)
def test_what_only_resembles_one_stays(text):
    assert bare(text) == text


def test_a_table_with_ids_of_its_own_loses_notices_too(study):
    ingest(study, "a.csv", [paper("a", id="a", abstract=TEXT[:-1] + ", (C) 1999 Pond Press.")])
    assert column(study, "SELECT abstract FROM papers") == [TEXT[:-1] + ","]


def licensed(numbers, pattern="{} " + LICENCE):
    """One a month."""
    days = {number: f"{2016 + number // 12}-{number % 12 + 1:02}-15" for number in numbers}
    return [paper(n, day, abstract=pattern.format(prose(n), n)) for n, day in days.items()]


@pytest.mark.parametrize("pattern", ["{} " + LICENCE, "This summary was supplied by the publisher in {1}. {0}"])
def test_sentences_that_many_papers_share_are_cut_whatever_files_they_come_in(study, pattern):
    for start in (16, 0, 8):
        ingest(study, f"{start}.csv", licensed(range(start, start + 8), pattern))
    assert sorted(column(study, "SELECT abstract FROM papers")) == sorted(map(prose, range(24)))
    assert set(window(study, date(2016, 12, 31))["abstract"]) == set(map(prose, range(12)))
    assert sql(study, "FROM boilerplate").height == 24
    stored = sorted((study / "data").rglob("*"))
    assert ingest(study, "0.csv", licensed(range(8), pattern)).unchanged == 8
    assert sorted((study / "data").rglob("*")) == stored


def test_later_papers_do_not_make_boilerplate_of_an_earlier_window(study):
    ingest(study, "early.csv", licensed(range(6)))
    before = window(study, date(2016, 6, 30))
    ingest(study, "late.csv", licensed(range(6, 24)))
    assert window(study, date(2016, 6, 30)).equals(before)


def test_a_shared_finding_or_problem_and_a_repeated_abstract_stay(study):
    rows = [
        *licensed(range(12), "{} The origin of the effect remains unclear."),
        *(
            row | {"title": row["title"] + " of crested newts"}
            for row in licensed(range(12, 24), "{} Crested newts are in decline.")
        ),
        *licensed(range(36, 48), "The Big Array of Telescopes (B.A.T.) saw {}"),
        *(paper(number, abstract=prose("same")) for number in range(24, 36)),
    ]
    ingest(study, "a.csv", rows)
    assert sorted(column(study, "SELECT abstract FROM papers")) == sorted(row["abstract"] for row in rows)


def test_the_shorter_text_keeps_what_is_later_learnt_of_the_whole_one(study, tmp_path):
    ingest(study, "a.csv", licensed(range(12)))
    pl.DataFrame(licensed(range(12))).with_columns(journal=pl.lit("Ponds")).write_csv(tmp_path / "b.csv")
    assert qf(study, "ingest", tmp_path / "b.csv").startswith("0 added, 12 already there")
    assert column(study, "SELECT venue FROM papers") == ["Ponds"] * 12
    ingest(study, "a.csv", licensed(range(12), "{}"))
    assert sorted(column(study, "SELECT abstract FROM papers")) == sorted(map(prose, range(12)))
