"""Papers' ids as Semantic Scholar spells them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.literature.papers.aliases import read_aliases
from qforecast_assets.literature.papers.identifiers import ARXIV, LISTED_SHARE
from qforecast_assets.literature.papers.links import ACL_ANTHOLOGY
from qforecast_assets.study.folder import StudyFolder

BY_ARXIV = "ARXIV:"
KINDS = "an arXiv id, a DOI, a PMID, or an id of the ACL Anthology or of Semantic Scholar"
# The keys of a reply's `externalIds`, and the prefix of each in a request.
PREFIXES = {"ArXiv": BY_ARXIV, "DOI": "DOI:", "PubMed": "PMID:", "ACL": "ACL:"}


def scholar_id(alias: pl.Expr) -> pl.Expr:
    """Null for an id that the service cannot know."""
    return pl.coalesce(
        BY_ARXIV + alias.str.extract(f"^({ARXIV})$"),
        "DOI:" + alias.str.extract(r"^10\.\d{4,9}/\S+$", 0).str.to_lowercase(),
        "PMID:" + alias.str.extract(r"(?i)^pmid: ?(\d+)$"),
        "ACL:" + alias.str.extract(ACL_ANTHOLOGY, 0),
        alias.str.extract(r"^[0-9a-f]{40}$", 0),
    )


def scholar_ids(study: StudyFolder, papers: Sequence[str]) -> dict[str, list[str]]:
    """From every id that the study holds for each paper. A paper that has no such id is left out."""
    own = pl.DataFrame({"alias": papers, "paper_id": papers}, {"alias": pl.String, "paper_id": pl.String})
    aliases = pl.concat([own, read_aliases(study)["alias", "paper_id"].join(own, on="paper_id", how="semi")])
    ids = aliases.select("paper_id", id=scholar_id(pl.col("alias"))).drop_nulls().unique()
    return dict(ids.group_by("paper_id").agg(pl.col("id").sort()).rows())


def require_enough_ids(named: int, papers: int) -> None:
    """If few papers can be recognised as citers, that none is seen to cite a source says too little."""
    if named < LISTED_SHARE * papers:
        raise QforecastError(
            f"Semantic Scholar knows a paper by {KINDS}, and only {named:,} of {papers:,} papers have one. "
            'Ingest them with their ids, or set citations = "none" in qforecast.toml.'
        )


def ids_of_citers(citers: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """For each paper of a reply."""
    externals = [citer.get("externalIds") or {} for citer in citers]
    arxiv_ids = paper_ids(pl.Series([external.get("ArXiv") for external in externals], dtype=pl.String))
    lists = []
    for citer, external, arxiv_id in zip(citers, externals, arxiv_ids, strict=True):
        spelt = external | {"ArXiv": arxiv_id, "DOI": (external.get("DOI") or "").lower()}
        ids = [f"{prefix}{spelt[key]}" for key, prefix in PREFIXES.items() if spelt.get(key)]
        lists.append([*ids, citer["paperId"]] if citer.get("paperId") else ids)
    return lists
