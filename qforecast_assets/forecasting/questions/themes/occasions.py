"""Papers written for an occasion, such as a workshop or a shared task. Their subjects come and go with it."""

from dataclasses import replace

import polars as pl

from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

SAYS_SO = Query.parse(
    'workshop OR symposium OR proceedings OR "this conference" OR "special issue" OR "white paper" OR "shared task" '
    'OR "our submission" OR "submission to" OR "our participation" OR "our team" OR "we participated"'
)
# In a title, as in "SemEval-2022" or "ICRC 2015".
NAME_AND_YEAR = r"[A-Z]\w*[A-Z][a-z]*[- ]?(?:19|20)\d\d\b"


def without_occasions(past: Searchable) -> Searchable:
    """All of them if most are of this kind, since that is then how the field publishes."""
    says_so = pl.Series(past.matching([SAYS_SO]).toarray()[0] > 0)
    others = past.papers.filter(~says_so & ~pl.col("title").str.contains(NAME_AND_YEAR))
    return replace(past, papers=others) if 2 * len(others) > len(past) else past
