"""One paper is counted once, and two papers twice, whatever their ids say."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.papers.duplicates.likeness import Text, are_copies
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import column, new_study, qf, real_data, sql
from qforecast_tests.literature.invented import edited, ingest, paper, prose, window

FIRST = paper("a", title="Growth of newts in shaded ponds", authors='Ann Doe, Bj\\"orn M\\"uller')
ABSTRACT = FIRST["abstract"]
COPIES = {
    "as it was": {},
    "in capitals, with other punctuation": {"title": "GROWTH OF NEWTS IN SHADED PONDS.", "authors": "DOE A; MULLER B"},
    "names the other way round": {"authors": "Doe, Ann; Müller, Björn; Roe, C. D."},
    "no authors": {"authors": None, "abstract": edited(ABSTRACT, 0.1)},
    "edited": {"abstract": edited(ABSTRACT, 0.3)},
    "cut short": {"abstract": ABSTRACT[:400]},
    "edited, with a longer title": {
        "title": "Slow growth of newts in shaded upland ponds",
        "abstract": edited(ABSTRACT, 0.15),
    },
    "under another title": {"title": "Why shade matters", "abstract": edited(ABSTRACT, 0.05)},
    "now the first of a series": {"title": "Growth of newts in shaded ponds. I"},
}
SIBLINGS = {
    "parts": [{"title": f"Growth of newts. Part {part}"} for part in ("I", "II")],
    "lettered parts": [{"title": f"Growth of newts, part {part}"} for part in "AB"],
    "a sequel": [{}, {"title": "Growth of newts in shaded ponds II"}],
    "yearly reports": [{"title": f"Findings of the PW{year} shared task"} for year in (18, 19)],
    "numbered reports": [{"title": f"Report of the {nth} pond workshop"} for nth in ("third", "fourth")],
    "reports under one title": [{"abstract": f"We report on {year}. {ABSTRACT}"} for year in (2018, 2019)],
    "two subjects": [
        {"title": f"Growth of {n} in shaded ponds", "abstract": f"{n}: {ABSTRACT}"} for n in ("newts", "toads")
    ],
    "one word of a title": [{"title": title, "abstract": prose("a", 1)} for title in ("Newts", "Wells and newts")],
    "a comment": [{}, {"title": "Comment on Growth of newts in shaded ponds"}],
    "one title": [{}, {"abstract": prose("b")}],
    "a stub for an abstract": [{"abstract": "See the full text."}] * 2,
    "one abstract, by mistake": [{}, {"title": "Why shade matters", "authors": "Cy Poe"}],
}


@pytest.fixture
def study(template):
    return template("empty", new_study)


def test_a_copy_is_merged_and_dated_by_the_earliest(study):
    others = [paper(number, "2016-01-05") for number in range(20)]
    copies = [
        FIRST | change | {"doi": f"10.5555/copy{n}", "date": "2017-06-02"} for n, change in enumerate(COPIES.values())
    ]
    ingest(study, "articles.csv", others + copies)
    ingest(study, "preprints.csv", [FIRST])
    assert column(study, "SELECT DISTINCT paper_id FROM merged_records") == [FIRST["doi"]]
    assert sql(study, "FROM papers").height == len(others) + 1
    assert len(window(study, date(2020, 12, 31), after=date(2015, 12, 31))) == len(others)


@pytest.mark.parametrize("name", COPIES)
def test_the_edits_of_publication_leave_a_paper_the_same(name):
    assert are_copies(*Text.each_of(pl.DataFrame([FIRST, FIRST | COPIES[name]])))


@pytest.mark.parametrize("name", SIBLINGS)
def test_siblings_are_two_papers(name):
    assert not are_copies(*Text.each_of(pl.DataFrame([FIRST | change for change in SIBLINGS[name]])))


def test_nearly_every_edited_copy_is_found_among_many_papers(study):
    preprints = [paper(number) for number in range(400)]
    articles = [
        row
        | {"doi": row["doi"] + "j", "date": "2016-04-05", "title": row["title"] + " revisited"}
        | {"abstract": edited(row["abstract"], 0.1, number)}
        for number, row in enumerate(preprints)
    ]
    assert ingest(study, "both.csv", articles + preprints).merged >= 0.97 * len(articles)
    assert column(study, "SELECT DISTINCT merged_id = paper_id || 'j' FROM merged_records") == [True]


def test_a_preprint_that_names_its_article_is_one_paper_with_it(study):
    ingest(study, "a.csv", [paper("article", "2016")])
    ingest(study, "b.csv", [paper("preprint", other_dois="https://doi.org/10.5555/ARTICLE")])
    assert column(study, "SELECT paper_id FROM papers") == ["10.5555/preprint"]


def numbered(part, count=30):
    return [paper(f"{part}{number}", doi=None, id=number) for number in range(1, count + 1)]


def test_two_tables_that_each_count_from_one_are_both_kept(study, tmp_path):
    for part in "ab":
        pl.DataFrame(numbered(part)).write_csv(tmp_path / f"{part}.csv")
    files = tmp_path / "a.csv", tmp_path / "b.csv"
    printed = qf(study, "ingest", *files)
    assert "60 added" in printed and "30 had the id of another paper" in printed and "corrected" not in printed
    assert qf(study, "ingest", *files).startswith("0 added, 60 already there")
    first, *rest = numbered("b")
    assert ingest(study, "mended.csv", [first | {"abstract": "Mended."}, *rest]).corrected == 1
    abstracts = column(study, "SELECT abstract FROM papers")
    assert sorted(abstracts) == sorted(["Mended.", *(row["abstract"] for row in numbered("a") + rest)])


def test_two_such_tables_pasted_into_one_are_kept_too(study):
    assert ingest(study, "both.csv", numbered("a") + numbered("b")).added == 60


def test_chapters_under_their_books_doi_are_each_one_paper_in_two_databases(study):
    chapters = [paper(name, doi="10.5555/book") for name in "abc"]
    ingest(study, "one.csv", chapters)
    ingest(study, "other.csv", [row | {"abstract": edited(row["abstract"], 0.02)} for row in chapters[::-1]])
    papers = sql(study, "SELECT paper_id, abstract, url FROM papers")
    assert sorted(papers["abstract"]) == sorted(row["abstract"] for row in chapters)
    assert (papers["paper_id"].n_unique(), set(papers["url"])) == (3, {"https://doi.org/10.5555/book"})


def test_chapters_with_ids_of_your_own_stay_apart_and_one_title_under_one_doi_does_not(study):
    ingest(study, "one.csv", [paper(name, doi="10.5555/book", id=name) for name in "abc"])
    ingest(study, "other.csv", [paper("b", doi="10.5555/book", id="x", abstract="Other words.")])
    assert column(study, "SELECT paper_id FROM papers ORDER BY 1") == ["a", "b", "c"]


def test_two_databases_may_word_one_doi_differently(study):
    for name in "ab":
        ingest(study, f"{name}.csv", [paper(name, doi="10.5555/one")])
    assert sql(study, "FROM papers").height == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "count"),
    [("many_dois.json", 1), ("dup_scopus.csv dup_wos.txt", 1), ("chapters.csv", 3), ("notices.ris", 5)],
)
def test_the_awkward_files(study, files, count):
    ingest_papers(StudyFolder(study), [real_data("awkward") / name for name in files.split()])
    assert column(study, "SELECT count(DISTINCT paper_id) FROM papers") == [count]


@pytest.mark.slow
def test_real_yearly_reports_and_parts_stay_apart(study):
    papers = pl.read_parquet(real_data("corpora/acl.parquet"))
    series = papers.filter(pl.col("title").str.contains(r"(?i)^(findings|overview|results) of|\bpart (i+|\d)\b"))
    assert len(series) > 200
    series.write_parquet(study.parent / "series.parquet")
    ingest_papers(StudyFolder(study), [study.parent / "series.parquet"])
    pairs = sql(study, "SELECT a.title, b.title AS other FROM merged_records a JOIN papers b USING (paper_id)")
    assert pairs.filter(pl.col("title") != pl.col("other")).is_empty()
