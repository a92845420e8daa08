"""The papers that match listed items."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable


def matches_of(items: pl.DataFrame, past: Searchable) -> sparse.csr_array:
    """A row for each item. One with no `query` matches nothing."""
    known = np.flatnonzero(items["query"].is_not_null())
    found = past.matching([Query.parse(query) for query in items["query"].drop_nulls()]).tocoo()
    return sparse.csr_array((found.data, (known[found.row], found.col)), (len(items), len(past)))
