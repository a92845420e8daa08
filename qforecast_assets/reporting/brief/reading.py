"""The papers that a brief links to."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.attention.variety import words_of
from qforecast_assets.targets.attention.counting import matching_papers

PAPERS = 2
# Of a large theme's papers, only so many of the latest are looked at.
MOST_LOOKED_AT = 300


def papers_on(row: Row, past: Searchable, simulated: bool) -> Sequence[Row]:
    """The latest of those whose titles name most of its subject. A problem's are among the papers that raise it."""
    if row["evidence"]:
        ids = pl.DataFrame({"paper_id": [quote["paper_id"] for quote in row["evidence"]]})
    else:
        ids = matching_papers(pl.DataFrame([row], {"question_id": pl.String, "query": pl.String}), past)
    papers = past.papers.join(ids, on="paper_id", how="semi").sort("published", "paper_id", descending=True)
    papers = papers.head(MOST_LOOKED_AT).select("paper_id", "title", "published", paper_link(simulated))
    groups = Query.parse(row["query"]).groups if row["query"] else ()
    names, asked = [list(map(words_of, phrases)) for phrases in groups], words_of(row["question"])

    def closeness(paper: Row) -> tuple[int, int]:
        title = words_of(paper["title"] or "")
        return sum(any(name <= title for name in group) for group in names), len(asked & title)

    return sorted(papers.to_dicts(), key=closeness, reverse=True)[:PAPERS]
