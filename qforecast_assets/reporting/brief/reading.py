"""The papers that a brief links to, and the people that it names."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.questions.themes.people import active_authors
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.attention.people import as_shown
from qforecast_assets.reporting.attention.variety import words_of
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, matching_papers

PAPERS = 2
# Of a large theme's papers, only so many of the latest are looked at.
MOST_LOOKED_AT = 300


def misses_its_papers(row: Row) -> bool:
    """Then a problem's search counts something else."""
    papers = row["papers"] or 0
    # The few papers of a small problem are left out of its count, so they are not missed.
    return row["matches_past"] is not None and papers >= FEWEST_MATCHES and 2 * row["matches_past"] < papers


def is_counted(row: Row) -> bool:
    """The share of a handful of papers would be noise."""
    return (row["matches_past"] or 0) >= FEWEST_MATCHES and not misses_its_papers(row)


def with_reading(row: Row, past: Searchable, simulated: bool) -> Row:
    """`reading` has the latest papers whose titles name most of its subject. A problem's are among those raising it."""
    if row["evidence"]:
        ids = pl.DataFrame({"paper_id": [quote["paper_id"] for quote in row["evidence"]]})
    else:
        ids = matching_papers(pl.DataFrame([row], {"question_id": pl.String, "query": pl.String}), past)
    papers = past.papers.join(ids, on="paper_id", how="semi").sort("published", "paper_id", descending=True)
    authors = row["authors"]
    if not is_counted(row):
        # Its matches say little of who works on it.
        authors = (
            active_authors(sparse.csr_array(np.ones((1, len(papers)))), papers).with_columns(as_shown()).to_dicts()
        )
    papers = papers.head(MOST_LOOKED_AT).select("paper_id", "title", "published", paper_link(simulated))
    groups = Query.parse(row["query"]).groups if row["query"] else ()
    names, asked = [list(map(words_of, phrases)) for phrases in groups], words_of(row["question"])

    def closeness(paper: Row) -> tuple[int, int]:
        title = words_of(paper["title"] or "")
        return sum(any(name <= title for name in group) for group in names), len(asked & title)

    return {**row, "authors": authors, "reading": sorted(papers.to_dicts(), key=closeness, reverse=True)[:PAPERS]}
