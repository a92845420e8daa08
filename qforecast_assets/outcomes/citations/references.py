"""Citers from the lists of references that came with the papers."""

from collections.abc import Iterator, Sequence
from datetime import date

import polars as pl

from qforecast_assets.common.dates import today
from qforecast_assets.literature.papers.aliases import read_aliases
from qforecast_assets.literature.papers.dates import published_between
from qforecast_assets.literature.papers.identifiers import CITED, LISTED_SHARE, as_cited
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.outcomes.citations.citers import Citers
from qforecast_assets.study.folder import StudyFolder

LISTS = "SELECT window_papers.paper_id, referenced_works FROM stored JOIN window_papers USING (version_id)"
CITING = f"""
    SELECT DISTINCT sources.paper_id AS cited, lists.paper_id AS citing
    FROM (SELECT paper_id, unnest(string_split(referenced_works, ' ')) AS alias FROM ({LISTS})) AS lists
    JOIN sources USING (alias)
"""


def usual_kinds(study: StudyFolder, window: pl.DataFrame) -> list[str]:
    """Patterns for the kinds of id by which enough of a window's papers cite others."""

    def papers_citing_by(kind: str) -> int:
        sql = f"SELECT count(DISTINCT paper_id) FROM ({LISTS}) WHERE regexp_matches(referenced_works, (FROM pattern))"
        pattern = pl.DataFrame({"pattern": [f"(^| )({kind})( |$)"]})
        return int(query_versions(study, sql, window_papers=window, pattern=pattern).item())

    return [kind for kind in CITED if papers_citing_by(kind) >= LISTED_SHARE * window["paper_id"].n_unique()]


def citers_from_references(
    study: StudyFolder, papers: Sequence[str], after: date, through: date
) -> Iterator[tuple[str, Citers]]:
    """Only the citers within the window. A paper is `unlisted` if their lists could not name it."""
    window = read_history(study).filter(published_between(after, through))["version_id", "paper_id"]
    sources = read_aliases(study).filter(pl.col("paper_id").is_in(papers)).with_columns(as_cited(pl.col("alias")))
    can_be_named = pl.any_horizontal(
        False, *(pl.col("alias").str.contains(f"^({kind})$") for kind in usual_kinds(study, window))
    )
    named = set(sources.filter(can_be_named)["paper_id"])
    pairs = query_versions(study, CITING, window_papers=window, sources=sources)
    lists = dict(pairs.group_by("cited").agg(pl.col("citing").sort()).rows())
    for paper in papers:
        if paper not in named:
            yield paper, Citers(state="unlisted", fetched_on=today())
        else:
            citing = lists.get(paper, [])
            yield paper, Citers(state="found" if citing else "no_citers", fetched_on=today(), paper_ids=citing)
