"""Rule 12: a change in what the corpus covers is not read as a change in the field. The corpora are simulated."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from qforecast_assets import Study
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.coverage.changes import find_coverage
from qforecast_assets.targets.attention.coverage.stage import records_without_abstracts
from qforecast_tests.helpers import LAST, SECOND, add_papers, new_study, papers, qf, sql

START, CUTOFF, END = date(2008, 12, 31), date(2016, 12, 31), date(2018, 12, 31)
YEARS = range(2005, 2019)


def venue(name, counts, month=None, column="venue"):
    """Papers spread over each year, or all in one month of it."""
    days = [
        date(year, month, 15) if month else date.fromordinal(date(year, 1, 1).toordinal() + 365 * n // count)
        for year, count in counts.items()
        for n in range(count)
    ]
    frame = pl.DataFrame({"published": days, "published_from": days}, {"published": pl.Date, "published_from": pl.Date})
    named = {"venue": None, "categories": None, column: name}
    return frame.with_columns(**{key: pl.lit(text, pl.String) for key, text in named.items()})


def steady(count, first=2005, last=2018):
    return dict.fromkeys(range(first, last + 1), count)


def corpus(*venues):
    return pl.concat(venues).with_columns(paper_id=pl.int_range(pl.len()).cast(pl.String))


def changes(rows, through=END, bare=None):
    return find_coverage(rows, START, through, bare).rows.select("venue", "change", pl.col("day").dt.year()).rows()


BASE = venue("Annals", steady(2000))


@pytest.mark.parametrize("column", ["venue", "categories"])
@pytest.mark.parametrize("by_year", [False, True])
@pytest.mark.parametrize(
    ("first", "last", "change", "year"),
    [
        (2011, 2018, "joins", 2011),
        (2016, 2018, "joins", 2016),
        (2018, 2018, "joins", 2018),
        (2005, 2012, "leaves", 2013),
        (2005, 2017, "leaves", 2018),
    ],
)
def test_a_journal_that_joins_or_leaves_is_not_counted(column, by_year, first, last, change, year):
    rows = corpus(BASE, venue("J. of Bones & Sherds", steady(350, first, last), column=column))
    if by_year:
        year_of = pl.col("published").dt.year()
        rows = rows.with_columns(published_from=pl.date(year_of, 1, 1), published=pl.date(year_of, 12, 31))
    sealed = find_coverage(rows, START, CUTOFF)
    counted = find_coverage(rows, START, END, sealed=sealed)
    assert sealed.uncounted == ["jofbonessherds"] * (year <= CUTOFF.year)
    assert rows.filter(counted.is_counted)["venue"].equals(BASE["venue"])
    assert f"“J. of Bones & Sherds” {change} the corpus in {year} (350 papers a year)." in counted.causes[0]


def test_a_journal_that_joins_in_the_last_months():
    rows = corpus(BASE, venue("Late", steady(350, 2018)).filter(pl.col("published") > date(2018, 8, 31)))
    assert changes(rows) == [("Late", "joins", 2018)]


FIELD_ITSELF = {
    "every other year": [venue("Biennial", dict.fromkeys(YEARS[1::2], 900), month=5)],
    "every other year, dated all year round": [venue("Biennial", dict.fromkeys(YEARS[::2], 900))],
    "a new workshop each year": [venue(f"Workshop {'X' * (year - 2000)}", steady(40, year), month=7) for year in YEARS],
    "editions in the name": [venue(f"{year - 1990}th Meeting, {year}", {year: 500}, month=7) for year in YEARS],
    "a subject that doubles": [venue("New", {year: 5 * 2 ** (year - 2012) for year in range(2012, 2019)})],
    "a subject that climbs": [venue("New", {year: 15 + 30 * (year - 2012) for year in range(2012, 2019)})],
    "a field that grows": [venue("Letters", {year: int(200 * 1.35 ** (year - 2005)) for year in YEARS})],
    "tiny venues": [venue("".join(chr(97 + int(d)) for d in str(n)), steady(2, 2005 + n % 14)) for n in range(1000)],
    "another spelling": [venue("BONE JOURNAL", steady(300, last=2012)), venue("Bone Journal.", steady(300, 2013))],
}


@pytest.mark.parametrize("case", FIELD_ITSELF)
def test_the_field_itself_is_left_alone(case):
    rows = corpus(BASE, *FIELD_ITSELF[case])
    assert [changes(rows, date(year, 12, 31)) for year in range(2013, 2019)] == [[]] * 6


def test_a_field_whose_only_venue_is_renamed_keeps_its_papers():
    assert changes(corpus(venue("Old", steady(900, last=2012)), venue("New", steady(900, 2013)))) == []


def test_small_journals_matter_when_they_join_together():
    small = [venue(f"Review {letter}", steady(12, 2015)) for letter in "ABCDEFGH"]
    assert len(changes(corpus(BASE, *small))) == 8 and changes(corpus(BASE, small[0])) == []


def test_missing_abstracts_are_named_as_the_cause():
    held, lacking = venue("Bones", steady(150, last=2014) | steady(350, 2015)), venue("Bones", steady(200, last=2014))
    bare = lacking.with_columns(paper_id=pl.lit(None, pl.String))
    assert changes(corpus(BASE, held), bare=bare) == [("Bones", "gains abstracts", 2015)]
    unnamed = [frame.with_columns(venue=None) for frame in (corpus(venue("", steady(900)), held), bare)]
    assert "without an abstract go from 16% to 0%" in find_coverage(unnamed[0], START, END, unnamed[1]).causes[0]


def test_a_jump_without_a_venue_withholds_only_the_items_that_moved_with_it():
    rows = corpus(venue(None, steady(1000)), venue(None, steady(700, 2015)))
    is_added, turn = np.arange(len(rows)) >= 14_000, np.arange(len(rows)) % 20
    matches = sparse.csr_array(np.array([is_added & (turn == 0), turn == 1], np.float32))
    coverage = find_coverage(rows, START, END)
    touched = coverage.touching(matches, rows)
    assert coverage.uncounted == [] and touched["withheld"].to_list() == [True, False]
    assert "jumps from 1,000 to 1,700 papers a year in 2015" in touched["coverage"][0]
    assert not coverage.touching(matches, rows, since=CUTOFF)["withheld"].any()


def test_what_is_found_at_a_cutoff_owes_nothing_to_later_papers_or_to_their_order():
    rows = corpus(BASE, venue("Early", steady(350, 2014)), venue("EARLY", {2018: 9}), venue("Late", steady(350, 2017)))
    then = rows.filter(pl.col("published") <= CUTOFF).sample(fraction=1, shuffle=True, seed=0)
    assert find_coverage(rows, START, CUTOFF).rows.equals(find_coverage(then, START, CUTOFF).rows)


def journal(first, last):
    """150 papers a year, and always the same share of them on each of its subjects."""
    subjects = ["pottery kiln", "burial mound", "flint blade", "roman coin", "bronze axe"]
    rows = venue("Bones and Sherds", steady(150, first, last)).with_row_index("n")
    subject = (pl.col("n") % 5).replace_strict(dict(enumerate(subjects)))
    site = pl.col("n").hash().cast(pl.String)
    return rows.select(
        "published",
        "venue",
        id=pl.format("dig-{}", "n"),
        title=pl.format("A {} of site {}", subject, site),
        abstract=pl.format("At site {} we found a {} in trench {}.", site, subject, site.str.reverse()),
    )


@pytest.mark.slow
@pytest.mark.parametrize(("first", "last"), [(2007, 2011), (2010, 2011), (2000, 2009)])
def test_a_study_counts_as_if_the_journal_were_not_there_and_says_why(tmp_path, first, last):
    questions = pl.DataFrame({"question": ["What was a pottery kiln for?"], "query": ['"pottery kiln"']})
    rows = pl.concat([papers(), journal(first, last)], how="diagonal")
    root = add_papers(new_study(tmp_path / "study", [SECOND], attention=True, question_sets=[]), rows, LAST)
    Study(root).import_questions(questions, name="mine", cutoff=SECOND)
    assert "“Bones and Sherds”" in " ".join(qf(root, "run").split())
    counts = sql(root, "FROM attention")
    assert set(counts["papers_after"]) == {(papers()["published"] > SECOND).sum()}
    (kiln,) = counts.filter(question_set="mine").to_dicts()
    assert kiln["rising"] is None and "Bones and Sherds" in kiln["coverage"]
    assert "Verified" in qf(root, "verify")


def test_a_study_knows_when_and_where_its_records_lack_an_abstract(tmp_path):
    rows = journal(2007, 2008).with_columns(abstract=pl.when(pl.col("published").dt.year() > 2007).then("abstract"))
    root = new_study(tmp_path / "study")
    for _ in range(2):
        add_papers(root, rows, SECOND)
    bare = records_without_abstracts(StudyFolder(root))
    assert bare.group_by("venue", pl.col("published").dt.year()).len().rows() == [("Bones and Sherds", 2007, 150)]
