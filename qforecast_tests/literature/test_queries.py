import re
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, new_study, papers

PAPERS = [
    ("Fast Radio-Bursts", "Their origin is unknown."),
    ("Two FRBs", "They lie in dwarf galaxies."),
    ("Why so fast", "Radio bursts of the Sun."),
    ('The Schr\\"{o}dinger gas', "word " * 98 + "ends here unread"),
]


def searchable(rows):
    return Searchable.of(
        pl.DataFrame(rows, ["title", "abstract"], orient="row").with_columns(published=date(2000, 1, 1))
    )


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"fast radio burst"', [0]),
        ("fast radio burst", [0, 2]),
        ("“fast radio burst” OR FRB", [0, 1]),
        ('("fast radio burst" OR FRB) AND galaxy', [1]),
        ("Schrödinger gas", [3]),
        ("ga", []),
        ('"ends here"', [3]),
        ("unread", []),
    ],
)
def test_a_paper_matches_by_its_title_and_its_first_hundred_words(query, found):
    assert searchable(PAPERS).matching([Query.parse(query)]).indices.tolist() == found
    assert Query.parse(str(Query.parse(query))) == Query.parse(query)


@pytest.mark.parametrize("text", ["", "a OR", '"open', "a AND b OR c", "((a))", "a NOT b", "?"])
def test_what_is_no_query_is_refused_with_an_example(text):
    with pytest.raises(QforecastError, match="fast radio burst"):
        Query.parse(text)


PHRASES = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(" ".join)


@given(st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=6), PHRASES)
def test_the_index_finds_what_a_plain_search_does(rows, phrase):
    for in_title, parts in [(False, slice(2)), (True, slice(1))]:
        plain = [n for n, row in enumerate(rows) if any(re.search(phrase, text) for text in row[parts])]
        assert searchable(rows).matching([Query.of(phrase)], in_title).indices.tolist() == plain


def test_papers_that_arrive_after_a_field_is_opened_do_not_disturb_its_index(tmp_path):
    root = add_papers(new_study(tmp_path), papers().gather_every(2), LAST)
    field = whole_field(StudyFolder(root))
    add_papers(root, papers(), LAST)
    past = field.between(date.min, LAST)
    found = past.papers[past.holding(["ember"], in_title=True)]["title"]
    assert len(found) and sorted(found) == sorted(title for title in past.papers["title"] if "ember" in title.lower())
