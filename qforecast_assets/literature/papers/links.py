"""Where a reader can find a paper."""

import polars as pl

from qforecast_assets.literature.papers.identifiers import ARXIV, BIBCODE, NAMESAKE_MARK, OPENALEX, service_id

WEB_ADDRESS = r"""^(?i:https?)://[^\s<>"'\\/][^\s<>"\\]{0,2000}$"""
# 2023.acl-long.665, and until 2019 P19-1296.
ACL_ANTHOLOGY = r"^(?:(?:19|20)\d\d\.[a-z0-9]+-[a-z0-9]+\.\d+|[AC-FH-UW-Y][016-9]\d-\d{4})$"
UNSAFE_IN_PATH = {character: f"%{ord(character):02X}" for character in "%#?<>\"'\\&"}


def doi_link(doi: pl.Expr) -> pl.Expr:
    return "https://doi.org/" + doi.str.replace_many(UNSAFE_IN_PATH)


def record_link() -> pl.Expr:
    """For a row as it arrives: its DOI, or else its own page. A paper named by its arXiv id needs none."""
    service = service_id()
    link = pl.coalesce(
        doi_link(pl.col("doi")),
        "https://arxiv.org/abs/" + pl.col("arxiv_id"),
        pl.col("url").str.extract(WEB_ADDRESS, 0),
        "https://pubmed.ncbi.nlm.nih.gov/" + pl.col("pmid") + "/",
        pl.when(service.str.starts_with(OPENALEX)).then(service),
        "https://www.webofscience.com/wos/woscc/full-record/" + service.str.extract(r"^WOS:\w+$", 0),
        "https://ui.adsabs.harvard.edu/abs/" + service.str.extract(f"(?i)^{BIBCODE}$", 0).str.replace("&", "%26"),
    )
    return pl.when(pl.col("paper_id").ne_missing(pl.col("arxiv_id"))).then(link)


def paper_link(simulated: bool) -> pl.Expr:
    """From `paper_id` and the stored `url`. Null for a paper that has no known page."""
    paper = pl.col("paper_id").str.replace(NAMESAKE_MARK, "")
    link = pl.coalesce(
        "https://arxiv.org/abs/" + paper.str.extract(f"^({ARXIV})$"),
        doi_link(paper.str.extract(r"^10\.\d{4,9}/\S+$", 0)),
        # Checked again, since a study can come from someone else.
        *(column.str.extract(WEB_ADDRESS, 0) for column in (pl.col("url"), paper)),
        "https://aclanthology.org/" + paper.str.extract(ACL_ANTHOLOGY, 0) + "/",
    )
    return pl.when(not simulated).then(link).alias("url")
