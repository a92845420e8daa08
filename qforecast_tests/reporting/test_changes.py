"""What is new or dropped since the previous census, and the few items that stand for a list."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.reporting.attention.changes import newly_raised, no_longer_raised
from qforecast_assets.reporting.attention.variety import leading, leading_problems, leading_themes, next_few

PREVIOUS, CUTOFF = date(2010, 12, 31), date(2014, 12, 31)


def problem(name, years, raised="steady", question_id=None):
    evidence = [{"paper_id": f"{name} {year}", "published": date(year, 6, 1)} for year in years]
    words = {"question_id": question_id or name, "question": f"Why {name}?", "query": name}
    return words | {"groups": len(years), "raised": raised, "evidence": evidence}


def test_a_problem_is_new_by_its_papers_and_not_by_its_id():
    then = pl.DataFrame([problem("dust", [2008, 2009]), problem("winds", [2009, 2010]), problem("jets", [2010])])
    now = [
        problem("bursts", [2012, 2013]),
        problem("jets", [2010, 2012, 2013, 2014]),
        problem("grains", [2008, 2009, 2013]),
        problem("winds", [2012, 2013], question_id="another id"),
        problem("lone", [2014]),
    ]
    assert newly_raised(pl.DataFrame(now), then, PREVIOUS)["query"].to_list() == ["bursts", "jets"]


def test_a_problem_is_dropped_only_if_it_does_not_live_on_in_other_words():
    old, dropped = [2008, 2009, 2010], "no longer raised"
    then = [problem(name, old) for name in ("anomaly", "dust", "regrouped", "rare")]
    then += [problem("ancient", [2004, 2005]), problem("already", old, dropped)]
    now = [problem(name, old, dropped) for name in ("anomaly", "dust", "already")]
    now += [problem("rare", old), problem("grains", [2013])]
    day = date(2013, 6, 1)
    later = pl.DataFrame({"paper_id": ["grains 2013", "other"], "title": ["Dust grains", "An anomaly"]})
    later = later.with_columns(version_id="paper_id", abstract="title", published=day, published_from=day)
    papers = WholeField.of(later).between(PREVIOUS, CUTOFF)
    found = no_longer_raised(pl.DataFrame(now), pl.DataFrame(then), PREVIOUS, date(2006, 12, 31), papers)
    assert found["query"].to_list() == ["anomaly", "ancient"]


def themes(*rows):
    frame = pl.DataFrame(rows, ["question", "area", "size"], orient="row")
    return frame.with_columns(query=pl.format('"{}"', "question"), matches_by_year=pl.concat_list("size"))


def test_of_lone_problems_those_that_the_field_works_on_lead():
    rows = [("hedging", 2, 0), ("a stray conjecture", 1, 0), ("optimal execution", 1, 8)]
    rows = pl.DataFrame(rows, ["question", "groups", "matches_past"], orient="row").with_columns(query=None, area=None)
    assert leading_problems(rows, 2)["question"].to_list() == ["hedging", "optimal execution"]


def test_the_leading_items_do_not_repeat_each_other():
    names = ["word vectors", "word embeddings", "bilingual word vectors", "parsing"]
    rows = themes(*((name, "one area", 50) for name in names))
    assert leading(rows, 2)["question"].to_list() == ["word vectors", "parsing"]
    assert leading(rows, 9)["question"].to_list() == ["word vectors", "word embeddings", "parsing"]
    assert leading(rows, 2, topic="words")["question"].to_list() == ["word vectors", "word embeddings"]


def test_the_next_problems_keep_their_order_though_they_share_a_word_with_one_above():
    names = ["social bias", "gender bias", "parsing", "tagging", "sarcasm"]
    rows = pl.DataFrame({"question_id": names, "question": names, "query": None, "area": "one area"})
    assert next_few(rows[:1], rows[1:], 1)["question"].to_list() == ["gender bias"]


def test_a_small_theme_gives_way_to_a_sizeable_one():
    rows = themes(("a workshop", "a", 20), ("retrieval", "b", 90), ("agents", "c", 30))
    assert leading_themes(rows, 2)["question"].to_list() == ["retrieval", "a workshop"]
