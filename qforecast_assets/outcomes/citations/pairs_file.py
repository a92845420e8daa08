"""Citers from a local file of `citing, cited` pairs, which is taken to be the whole graph."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.paper_ids import lost_zeros, paper_ids
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.holes import find_holes, papers_per_day
from qforecast_assets.outcomes.citations.citers import Citers

LAYOUT = Layout(
    {"citing": ["citing_id", "citing_paper"], "cited": ["cited_id", "cited_paper"]},
    required=["citing", "cited"],
    max_bytes=2_000_000_000,
    max_rows=50_000_000,
)
MAY_END_EARLY = timedelta(days=60)


def read_pairs(path: Path) -> pl.DataFrame:
    pairs = read_table(path, LAYOUT)
    pairs = pairs.with_columns(paper_ids(pairs[name]) for name in LAYOUT.columns)
    for name in LAYOUT.columns:
        refuse_rows(pairs, path, pl.col(name).is_null(), name, "Every row needs both papers.")
        refuse_rows(pairs, path, lost_zeros(pl.col(name)), name, "It has lost zeros; save the column as text.")
    return pairs


def citers_from_file(
    path: Path, literature: Literature, papers: Sequence[str], after: date, through: date
) -> Iterator[tuple[str, Citers]]:
    pairs, corpus = read_pairs(path), literature.publication_dates
    pairs = pairs.with_columns(current_ids(literature.study, pairs[name]) for name in LAYOUT.columns)
    inside = pairs.join(corpus, left_on="cited", right_on="paper_id", how="semi")
    citing_papers = corpus.join(inside, left_on="paper_id", right_on="citing", how="semi")
    reach = citing_papers["published"].max()
    # A file with other ids, or one that stops early, would silently make everything "not addressed".
    if not isinstance(reach, date) or reach + MAY_END_EARLY < through:
        extent = f"reaches only to {reach!s}" if reach else "links no two papers of the corpus"
        raise QforecastError(f"{path.name} {extent}, and labels need citations through {through}.")
    for hole in find_holes(*papers_per_day(citing_papers)):
        if hole.spoils(after, through):
            raise QforecastError(f"{path.name} has no citations made {hole}. Add them.")
    lists = dict(pairs.filter(pl.col("cited").is_in(papers)).group_by("cited").agg("citing").rows())
    for paper in papers:
        citing = sorted(set(lists.get(paper, [])))
        yield paper, Citers(state="found" if citing else "no_citers", fetched_on=today(), paper_ids=citing)
