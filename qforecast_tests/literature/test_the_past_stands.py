"""Rule 1, for the corpus: nothing that is added, flagged, linked or removed after a day changes that day."""

import random
from datetime import date, timedelta

import polars as pl
import pytest

from qforecast_assets.common.dates import today
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import SECOND, column, new_study, papers, qf, sql
from qforecast_tests.literature.invented import edited, ingest, paper, prose, window

END = date(2016, 12, 31)


@pytest.fixture
def study(template):
    return template("empty", new_study)


@pytest.mark.parametrize("later", ["2024.jsonl", "2017.jsonl"])
def test_a_later_export_neither_rewrites_nor_removes_a_paper(study, later):
    works = [paper(number) for number in range(60)]
    ingest(study, "2017.jsonl", works)
    before = window(study, END)
    changes = [
        {"withdrawn": True},
        {"withdrawn": True, "title": "RETRACTED: A title", "abstract": prose("new")},
        {"withdrawn": True, "abstract": "This article has been retracted."},
        {"abstract": prose("newer")},
    ]
    assert ingest(study, later, [row | changes[n % 4] for n, row in enumerate(works)]).withdrawn == 45
    assert window(study, END).equals(before)
    ingest(study, "2017.jsonl", works)
    assert window(study, END).equals(before)
    assert column(study, "SELECT count(*) FILTER (withdrawn) FROM papers") == [45]
    assert len(window(study, today())) == 15


def test_a_correction_is_asked_for_and_no_other_file_takes_it_back(study):
    broken, mended, other = paper("a", "2002-03-02", abstract="Garbled."), paper("a"), paper("b")

    def texts():
        return window(study, END)["abstract", "published"].rows()

    ingest(study, "a.csv", [broken, other])
    ingest(study, "b.csv", [broken | {"abstract": "Garbled again."}, other | {"abstract": prose("later")}])
    assert ingest(study, "a.csv", [mended, other]).corrected == 0
    assert ingest(study, "a.csv", [mended, other], correct=True).corrected == 1
    assert texts() == [(prose(name), date(2015, 3, 2)) for name in "ab"]
    assert ingest(study, "a.csv", [mended, other], correct=True).unchanged == 2
    assert ingest(study, "a.csv", [broken | {"retraction_date": "2019-01-02"}]).corrected == 0
    assert texts() == [(prose(name), date(2015, 3, 2)) for name in "ab"]
    assert "1 corrected" in qf(study, "ingest", study.parent / "a.csv", "--correct")
    assert texts()[0] == ("Garbled.", date(2002, 3, 2))
    assert len(window(study, date(2019, 12, 31))) == 1


def test_a_correction_is_suggested_only_if_there_were_papers_to_correct(study):
    export = study.parent / "export.csv"
    pl.DataFrame([paper("a"), paper("a", "2016-03-02", doi="10.5555/copy")]).write_csv(export)
    first = qf(study, "ingest", export)
    assert "1 merged" in first
    assert "--correct" not in first
    pl.DataFrame([paper("a", abstract=prose("mended"))]).write_csv(export)
    assert "pass --correct" in qf(study, "ingest", export)


@pytest.mark.parametrize(
    "cells", [{}, {"version": 2, "revised": "2016-01-02"}, {"accession_number": 1}, {"title": "Annual report"}], ids=str
)
def test_other_papers_under_the_same_ids_and_path_lose_none(study, cells):
    for part in "abab":
        ingest(study, "a.csv", [paper(f"{part}{number}", doi=None, id=number) | cells for number in range(3)])
    assert sorted(window(study, END)["abstract"]) == sorted(prose(f"{part}{n}") for part in "ab" for n in range(3))


@pytest.mark.parametrize("own_id", [{}, {"id": "a"}])
@pytest.mark.parametrize("mark", [{"withdrawn": "yes"}, {"title": "RETRACTED ARTICLE: " + paper("a")["title"]}])
def test_a_retraction_without_a_date_counts_from_the_day_it_is_learnt(study, tmp_path, own_id, mark):
    ingest(study, "a.csv", [paper("a") | own_id | mark])
    ingest(unmarked := new_study(tmp_path / "unmarked"), "a.csv", [paper("a") | own_id])
    assert len(window(study, END)) == 1
    assert window(study, END).equals(window(unmarked, END))
    assert sql(study, "SELECT withdrawn, withdrawn_on FROM papers").rows() == [(True, today())]
    assert window(study, today()).is_empty()


def test_a_dated_retraction_counts_from_its_date(study):
    ingest(study, "a.csv", [paper("a", retraction_date="2018-05")])
    assert [len(window(study, date(2018, 5, day))) for day in (30, 31)] == [1, 0]


def test_a_notice_in_a_corrected_table_leaves_the_text_that_readers_saw(study):
    ingest(study, "a.csv", [paper("a", id="a")])
    ingest(study, "a.csv", [paper("a", id="a", abstract="This paper has been withdrawn.")])
    assert window(study, END)["abstract"].to_list() == [prose("a")]
    assert column(study, "SELECT withdrawn FROM papers") == [True]
    ingest(study, "a.csv", [paper("a", id="a")])
    assert column(study, "SELECT withdrawn FROM papers") == [False]


def test_a_link_counts_from_the_date_of_the_record_that_makes_it(study):
    ingest(study, "arxiv.csv", [paper("a", id="1503.00001", doi=None)])
    ingest(study, "pubmed.csv", [paper("b", "2016-02-03", doi=None, pmid=7)])
    before = window(study, END)
    ingest(study, "both.csv", [paper("c", "2020-05-06", pmid=7, url="https://arxiv.org/abs/1503.00001")])
    assert len(before) == 2
    assert window(study, END).equals(before)
    assert window(study, date(2020, 12, 31))["paper_id"].to_list() == ["1503.00001"]
    assert column(study, "SELECT paper_id FROM papers") == ["1503.00001"]


def test_an_article_that_is_dated_by_its_preprint_brings_no_later_words(study):
    ingest(study, "a.csv", [paper("a", "2018-05-06", url="https://arxiv.org/abs/1503.00001")])
    assert column(study, "SELECT published FROM papers") == [date(2015, 3, 31)]
    assert (len(window(study, END)), len(window(study, date(2018, 12, 31)))) == (0, 1)


def test_a_second_paper_with_the_same_doi_does_not_undo_a_merge(study):
    ingest(study, "a.csv", [paper("a", id="1503.00001")])
    ingest(study, "b.csv", [paper("b", "2016-02-03", doi="10.5555/a")])
    ingest(study, "c.csv", [paper("c", "2019-03-02", id="1903.00001", doi="10.5555/a")])
    assert window(study, END)["paper_id"].to_list() == ["1503.00001"]


def with_rhythm(rows):
    """The field takes a summer break from 2007, which only later years show to be no hole."""
    day = pl.col("published")
    return rows.remove(day.dt.year() >= 2007, day.dt.month().is_between(6, 9))


def as_export(rows):
    return rows.select("title", "abstract", "authors", doi="10.5555/" + pl.col("id"), date="published")


def earlier_files():
    """With what a later event could get hold of: ids of several kinds, and a sentence that does not yet recur."""
    rows, number = as_export(with_rhythm(papers(SECOND))), pl.int_range(pl.len())
    closing = pl.when(number % 200 == 0).then(pl.lit(" Readers may share this text.")).otherwise(pl.lit(""))
    return rows.with_columns(pl.col("abstract") + closing, pmid=number + 1).to_dicts()


def later_events(past, chance):
    """Files of each kind of thing that happens after the cutoff."""

    def some():
        return chance.sample(past, 40)

    def later():
        return SECOND + timedelta(days=chance.randint(1, 1000))

    def article(row):
        return row | {"doi": row["doi"] + "j", "pmid": None, "date": later()}

    future = as_export(with_rhythm(papers()).filter(pl.col("published") > SECOND)).to_dicts()
    return [
        future[: chance.randint(len(future) // 2, len(future))],
        [
            row | {"abstract": row["abstract"] + " Readers may share this text."}
            for row in (paper(number, later()) for number in range(20))
        ],
        [row | {"withdrawn": "yes", "title": "RETRACTED: " + row["title"]} for row in some()],
        [row | {"retraction_date": later()} for row in some()],
        [row | {"abstract": "This paper has been withdrawn."} for row in some()],
        [row | {"abstract": edited(row["abstract"], 0.3)} for row in some()],
        [article(row) for row in some()],
        [article(row) | {"url": f"https://arxiv.org/abs/0803.{n:04}"} for n, row in enumerate(some())],
        [one | {"pmid": other["pmid"], "date": later()} for one, other in zip(some(), some(), strict=True)],
        [
            one | {"pmid": other["pmid"], "date": later(), "abstract": None}
            for one, other in zip(some(), some(), strict=True)
        ],
    ]


def sealed(root, files, name="{}.csv"):
    new_study(root, [SECOND], attention=True, horizon_years=1)
    for number, rows in enumerate(files):
        ingest(root, name.format(number), rows)
    ingest_papers(StudyFolder(root), complete_through=SECOND)
    qf(root, "run", "--until", "seal")
    ledger = StudyFolder(root).ledger
    counts = {(seal.question_set, seal.past_papers, seal.left_out, seal.undated) for seal in ledger.all_seals()}
    return ledger.frozen_parts(), counts


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "name"), [(0, "{}.csv"), (1, "scopus.csv")])
def test_whatever_happens_after_a_cutoff_everything_sealed_at_it_is_the_same(tmp_path, seed, name):
    past, chance = earlier_files(), random.Random(seed)
    numbered = [paper(f"early {number}", SECOND, id=number, doi=None) for number in range(10)]
    others = [paper(f"late {number}", SECOND + timedelta(days=9), id=number, doi=None) for number in range(10)]
    events = [*later_events(past, chance), others]
    chance.shuffle(events)
    parts, counts = sealed(tmp_path / "alone", [past, numbered], name)
    assert any("growth" in part for part in parts)
    assert sealed(tmp_path / "with events", [past, numbered, *events], name) == (parts, counts)


@pytest.mark.slow
def test_later_years_do_not_decide_whether_an_earlier_silence_was_a_hole(tmp_path):
    early, whole = (as_export(with_rhythm(papers(day))).to_dicts() for day in (SECOND, date(2015, 12, 31)))
    assert sealed(tmp_path / "early", [early]) == sealed(tmp_path / "whole", [whole])
