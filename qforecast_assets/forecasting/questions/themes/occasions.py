"""Papers written for an occasion, such as a workshop or a shared task. Their subjects come and go with it."""

from dataclasses import replace

import numpy as np
import polars as pl

from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

SAYS_SO = Query.parse(
    'workshop OR symposium OR proceedings OR "this conference" OR "special issue" OR "white paper" OR "shared task" '
    'OR "our submission" OR "submission to" OR "our participation" OR "our team" OR "we participated"'
)
# In a title, as in "SemEval-2022" or "ICRC 2015".
NAME_AND_YEAR = r"[A-Z]\w*[A-Z][a-z]*[- ]?(?:19|20)\d\d\b"
# Once a title has named one, such as "the DREAM Challenge", an abstract may too.
CONTEST = r"[A-Z]\w*[A-Z][a-z]* (?:Challenge|Competition|Contest)\b"


def are_usual(past: Searchable) -> np.ndarray:
    """Which papers are for no occasion. All are if most are for one, since that is how the field publishes."""
    contests = past.papers["title"].str.extract(CONTEST, 0).drop_nulls().unique()
    says_so = pl.Series(past.matching([SAYS_SO, *map(Query.of, contests)]).sum(axis=0) > 0)
    usual = (~says_so & ~past.papers["title"].str.contains(NAME_AND_YEAR).fill_null(False)).to_numpy()
    return usual if 2 * usual.sum() > len(past) else np.ones(len(past), bool)


def without_occasions(past: Searchable) -> Searchable:
    return replace(past, papers=past.papers.filter(are_usual(past)))
