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
from qforecast_assets.literature.papers.aliases import read_aliases
from qforecast_assets.literature.papers.holes import find_holes, papers_per_day
from qforecast_assets.literature.papers.identifiers import CITED, OPENALEX, as_cited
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


def spellings(literature: Literature) -> pl.DataFrame:
    """Rows of `alias`, its `kind` and `paper_id`, for each way in which a file may name a paper."""
    alias = pl.col("alias")
    own = literature.publication_dates.select(alias="paper_id", paper_id="paper_id")
    known = pl.concat([own, read_aliases(literature.study)["alias", "paper_id"]])
    kinds = (pl.when(as_cited(alias).str.contains(f"^({kind})$")).then(pl.lit(kind)) for kind in CITED)
    known = known.with_columns(kind=pl.coalesce(*kinds, pl.lit("own")))
    pmid = alias.str.extract(r"^pmid:(\d+)$")
    variants = [alias, alias.str.strip_prefix(OPENALEX), "PMID:" + pmid]
    # A bare number is a PMID, unless the corpus numbers its papers itself.
    if not own["alias"].str.contains(r"^\d+$").any():
        variants.append(pmid)
    spelt = pl.concat(known.with_columns(alias=variant) for variant in variants)
    return spelt.drop_nulls().unique("alias", keep="first", maintain_order=True)


def citers_from_file(
    path: Path, literature: Literature, papers: Sequence[str], after: date, through: date
) -> Iterator[tuple[str, Citers]]:
    pairs, corpus = read_pairs(path), literature.publication_dates
    aliases = spellings(literature)
    # The kinds of id by which the file names papers of the corpus as cited.
    kinds = aliases.join(pairs, left_on="alias", right_on="cited", how="semi")["kind"].unique()
    named = {*aliases.filter(pl.col("kind").is_in(kinds.implode()), pl.col("paper_id").is_in(papers))["paper_id"]}
    pairs = pairs.with_columns(pl.col(*LAYOUT.columns).replace(aliases["alias"], aliases["paper_id"]))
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
    unnamed = set(corpus.filter(pl.col("paper_id").is_in(papers))["paper_id"]) - named
    for paper in papers:
        citing = sorted(set(lists.get(paper, [])))
        if citing or paper not in unnamed:
            yield paper, Citers(state="found" if citing else "no_citers", fetched_on=today(), paper_ids=citing)
        else:
            yield paper, Citers(state="no_id", fetched_on=today())
