"""The count of attention and the queries of lone questions, against plain computations."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from qforecast_assets.common.estimates import interval, weighted_mean
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.key_phrases import queries_for
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import left_out, with_left_out, withhold_narrow
from qforecast_assets.targets.attention.coverage.changes import Coverage
from qforecast_assets.targets.attention.groups import related_groups
from qforecast_assets.targets.attention.reasons import reasons
from qforecast_assets.targets.attention.window import PastWindow

CUTOFF, END = date(2007, 12, 31), date(2009, 12, 31)
NO_SOURCES = tables.EVIDENCE.empty()


def paper(year, number, title, abstract="", venue="Main"):
    day, name = date(year, 1 + number % 12, 15), f"{venue}-{year}-{number}"
    described = {"title": title, "abstract": abstract, "authors": None, "venue": venue, "categories": ""}
    return {"paper_id": name, "version_id": name, "published_from": day, "published": day, **described}


def yearly(counts, size=100, venue="Main", first=2000):
    """So many papers a year, of which these are on winds."""
    return [
        paper(first + years, number, "On winds" if number < count else "On tides", venue=venue)
        for years, count in enumerate(counts)
        for number in range(size)
    ]


def window(papers):
    return PastWindow(WholeField.of(pl.DataFrame(papers)), CUTOFF, 8, Coverage(tables.COVERAGE_CHANGES.empty()))


def counted(papers, query="wind", sources=NO_SOURCES, through=END):
    past, asked = window(papers), pl.DataFrame({"question_id": ["q"], "query": pl.Series([query], dtype=pl.String)})
    rows, _ = past.count(with_left_out(asked, sources))
    return past.outcome(rows, through, None)[0].row(0, named=True)


def raised_by(*papers):
    return pl.DataFrame({"question_id": "q", "position": range(len(papers)), "paper_id": papers})


@pytest.mark.parametrize(
    ("counts", "shares", "outcome"),
    [
        ([2] * 6 + [10, 10, 15, 15], (0.04, 0.1, 0.15), (1.5, True, False)),
        # A young topic that shrinks is still above its long-run share.
        ([2] * 6 + [10, 10, 8, 8], (0.04, 0.1, 0.08), (0.8, False, False)),
        # A rebound from two poor years.
        ([12] * 6 + [4, 4, 8, 8], (0.1, 0.04, 0.08), (0.8, False, False)),
        ([12] * 6 + [4, 4, 3, 3], (0.1, 0.04, 0.03), (0.3, False, True)),
        ([7] * 10, (0.07, 0.07, 0.07), (1, False, False)),
    ],
)
def test_rising_is_above_both_shares_and_fading_below_both(counts, shares, outcome):
    row = counted(yearly(counts))
    assert (row["share_past"], row["share_now"], row["share_after"]) == shares
    assert (row["ratio"], row["rising"], row["fading"]) == outcome
    assert (row["matches_by_year"], row["papers_by_year"]) == (counts[:8], [100] * 8)


def test_longer_abstracts_change_no_count():
    papers = yearly([7] * 10)
    longer = [row | {"abstract": "more " * 100 + "winds"} if row["published"] > CUTOFF else row for row in papers]
    assert counted(longer)["ratio"] == 1


def test_a_few_sources_are_left_out_and_of_many_only_the_lead():
    ids = [f"Main-2007-{number}" for number in range(5)]
    assert sorted(left_out(raised_by(*ids[:4]))["paper_id"]) == ids[:4]
    assert left_out(raised_by(*ids))["paper_id"].to_list() == ids[:1]
    row = counted(yearly([7] * 10), sources=raised_by(ids[0], "Main-2000-50", "absent"))
    assert (row["matches_past"], row["papers_past"], row["matches_now"], row["papers_now"]) == (55, 798, 13, 199)


def test_an_item_with_too_few_papers_or_no_query_has_no_outcome_and_says_why():
    few, none = counted(yearly([1] * 8 + [50, 50])), counted(yearly([7] * 10), query=None)
    assert (few["ratio"], few["rising"], few["matches_after"]) == (None, None, 100)
    assert few["withheld"] == "Its query matches 8 of the past papers, and a forecast needs 10."
    assert (none["rising"], none["share_past"]) == (None, None) and none["withheld"].startswith("No query")
    assert counted(yearly([7] * 8))["rising"] is None


def test_a_query_that_misses_most_of_a_problems_papers_is_withheld():
    rows, _ = window(yearly([2] * 8)).count(
        with_left_out(pl.DataFrame({"question_id": ["q"], "query": ["wind"]}), NO_SOURCES)
    )
    few, many = (raised_by(*(f"Main-2001-{number}" for number in range(count))) for count in (32, 33))
    assert withhold_narrow(rows, few)["withheld"].to_list() == [None]
    assert withhold_narrow(rows, many)["withheld"][0].endswith("33 raise it, but its query matches only 16.")


@pytest.mark.parametrize(("first", "years"), [(2008, 4), (2000, 8)], ids=["joins", "leaves"])
def test_a_journal_that_joins_or_leaves_after_the_cutoff_is_counted_on_neither_side(first, years):
    papers = yearly([21] * 12, size=300) + yearly([120] * years, size=120, venue="Winds", first=first)
    row = counted(papers, through=date(2011, 12, 31))
    assert (row["share_past"], row["share_after"], row["ratio"]) == (0.07, 0.07, 1)
    assert "Winds" in row["coverage"]


def test_reasons_cite_past_papers():
    past, sources = window(yearly([2] * 6 + [10, 10, 15, 15])), raised_by("Main-2001-0")
    rows, _ = past.count(with_left_out(pl.DataFrame({"question_id": ["q"], "query": ["winds"]}), sources))
    assert reasons(rows, sources, past.counted).to_list() == [
        [
            "20 of its 31 matching papers (65%) appeared in the last 2 years, against 25% of the field's.",
            'The latest paper whose title matches is "On winds" (2007).',
            'Raised by "On winds" (2001).',
        ]
    ]


TEXTS = [
    (30, "Fast radio bursts from magnetars", "Fast radio bursts (FRBs) are bright."),
    (30, "Fast radio bursts in surveys", "We find fast radio bursts (FRBs)."),
    (40, "Hubble images of galaxy clusters", "Their origin is unclear."),
    (12, "The Hubble constant", "The values are in tension."),
    (25, "Hallucination in translation", ""),
    (5, "Axions", "They are light."),
    (5, "Ghost clusters", ""),
    (400, "Stars", "We report on their origin."),
]


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("What is the origin of fast radio bursts?", '"fast radio bursts" OR FRB'),
        ("Do magnetars power FRBs?", 'magnetars AND (FRBs OR "fast radio bursts")'),
        ('How can this be explained: "The Hubble tension remains"?', "Hubble AND tension"),
        ("Why do they hallucinate?", "hallucinate OR hallucination"),
        # No paper holds all three, so it is loosened.
        (
            "Are fast radio bursts from magnetars seen in surveys of stars?",
            '("fast radio bursts" OR FRB) AND magnetars',
        ),
        ("What is the origin of axions?", None),
        # Its subject is a new name, and no wider one can stand for that.
        ("Are ghost clusters seen in Hubble images?", None),
        ("Is there sourdough in galaxy clusters?", None),
        ("Why is this unclear?", None),
        ('"( AND $$ \\', None),
    ],
)
def test_a_lone_question_gets_a_query_that_keeps_its_subject_or_none(question, query):
    texts = [(title, abstract) for count, title, abstract in TEXTS for _ in range(count)]
    papers = [paper(2005, number, *text) for number, text in enumerate(texts)]
    later = [paper(2009, number, "Axions and sourdough in galaxy clusters") for number in range(50)]
    (made,) = queries_for([question], Synonyms.of(window(papers + later).counted), 10)
    assert (made and str(made)) == query


def test_a_chain_of_related_questions_is_not_one_group():
    rows = pl.DataFrame([(f"q{n}", f"w{n} AND w{n + 1}") for n in range(400)], ["question_id", "query"], orient="row")
    assert 2 <= related_groups(rows)["group"].value_counts()["count"].max() <= 20
    assert related_groups(rows.clear()).is_empty()


def test_related_questions_share_a_group_which_widens_intervals():
    topics = np.repeat(np.arange(50), 4)
    queries = [f'"name{topic} effect{topic}" AND detail{n}' for n, topic in enumerate(topics)]
    rows = pl.DataFrame({"question_id": [f"q{n:03}" for n in range(200)], "query": queries})
    groups = related_groups(pl.concat([rows, rows]))["group"].to_numpy()
    assert groups.tolist() == topics.tolist()
    values, strata = np.random.default_rng(0).normal(size=50)[topics], np.zeros(200, int)
    together, apart = (interval(lambda n: weighted_mean(values, n), strata, clusters) for clusters in (groups, None))
    assert together.high - together.low > 1.7 * (apart.high - apart.low)
