"""The evidence behind an attention forecast, in sentences that cite past papers."""

from textwrap import shorten

import numpy as np
import polars as pl

from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.targets.attention.counting import NOW_YEARS

LONGEST_TITLE = 100


def reasons(rows: pl.DataFrame, sources: pl.DataFrame, past: Searchable) -> pl.Series:
    """Up to three sentences for each counted question, in order."""
    papers = past.papers["paper_id", "title", "published"].with_row_index("place")
    raising = sources.join(papers[["paper_id", "place"]], on="paper_id").group_by("question_id")
    own = dict(raising.agg(pl.col("place").unique().sort()).iter_rows())
    queries = [Query.parse(text) for text in rows["query"]]
    in_title, anywhere = (past.matching(queries, in_title).tolil().rows for in_title in (True, False))
    found = []
    for number, row in enumerate(rows.iter_rows(named=True)):
        places = own.get(row["question_id"], [])
        sentences = [
            f"{row['matches_now']:,} of its {row['matches_past']:,} matching papers "
            f"({row['matches_now'] / row['matches_past']:.0%}) appeared in the last {NOW_YEARS} years, "
            f"against {row['papers_now'] / row['papers_past']:.0%} of the field's."
        ]
        for matches, where in ((in_title, "whose title matches"), (anywhere, "that matches")):
            if len(others := np.setdiff1d(matches[number], places)):
                sentences.append(f"The latest paper {where} is {cite(papers, int(others[-1]))}.")
                break
        found.append([*sentences, raised_by(papers, places)] if places else sentences)
    return pl.Series("reasons", found, pl.List(pl.String))


def cite(papers: pl.DataFrame, place: int) -> str:
    title, published = papers["title"][place], papers["published"][place]
    return f'"{shorten(title or "Untitled", LONGEST_TITLE, placeholder="...")}" ({published.year})'


def raised_by(papers: pl.DataFrame, places: list[int]) -> str:
    if len(places) == 1:
        return f"Raised by {cite(papers, places[0])}."
    since = papers["published"][places[0]].year
    return f"Raised by {len(places)} papers since {since}, most recently {cite(papers, places[-1])}."
