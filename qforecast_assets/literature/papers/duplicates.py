"""Records that have an id in common are one paper. Its earliest record gives it its date, its text and its id.

So a record that appears later, such as the journal's after the preprint's, changes nothing in any window.
"""

import numpy as np
import polars as pl

from qforecast_assets.literature.papers.identifiers import every_id

KEYS = [f"{name}_key" for name in every_id()]
# Of two spans that end on one day, the narrower says more.
EARLIEST_FIRST = [pl.col("published"), -pl.col("published_from").cast(pl.Int32)]


def id_keys() -> list[pl.Expr]:
    """Hashes, to keep the ids of millions of papers small."""
    return [pl.when(one.is_not_null()).then(one.hash()).alias(f"{name}_key") for name, one in every_id().items()]


def link_records(log: pl.DataFrame) -> pl.DataFrame:
    """Each `record` that shares an id with another, and a number for its `paper`."""
    claims = pl.concat(log.select("record", key=name).drop_nulls() for name in KEYS).sort("key", "record")
    key, record = pl.col("key"), pl.col("record")
    shared = claims.filter((key == key.shift()) & (record != record.shift()))["key"]
    claims = claims.filter(key.is_in(shared.implode()))
    # Two arXiv papers that name one DOI are still two: a paper and its erratum, say.
    on_arxiv = claims.join(log.select("record", "arxiv_id_key").drop_nulls(), on="record")
    claims = claims.join(on_arxiv.filter(pl.col("arxiv_id_key").n_unique().over("key") > 1), on="key", how="anti")
    nodes = claims.with_columns(node=record.rank("dense") - 1)
    edges = nodes.select("node", other=pl.col("node").min().over("key"))
    return pl.DataFrame([nodes["record"], pl.Series("paper", components(edges), pl.Int64)]).unique()


def components(edges: pl.DataFrame) -> np.ndarray:
    """For each edge, a number for the connected group that it is in."""
    if edges.is_empty():
        return np.array([], int)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = edges["node"].to_numpy(), edges["other"].to_numpy()
    graph = coo_array((np.ones(len(edges)), ends), shape=(len(edges), len(edges)))
    return np.asarray(connected_components(graph, directed=False)[1][ends[0]])


def merge_records(versions: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """From each record's history to each paper's. The texts of its other records are never the ones to use."""
    linked = versions.join(links, on="record")
    dates = linked.sort(EARLIEST_FIRST).unique("paper", keep="first")["paper", "published_from", "published"]
    texts = linked.filter(~pl.col("date_only"))
    leads = (
        texts.drop_nulls("valid_from")
        .sort(*EARLIEST_FIRST, pl.col("dated").is_null(), "version_id")
        .unique("paper", keep="first")
        .select("paper", "paper_id", lead="record")
    )
    merged = (
        texts.drop("paper_id", "published_from", "published")
        .join(dates, on="paper")
        .join(leads, on="paper")
        .with_columns(duplicate=pl.col("record") != pl.col("lead"))
        .with_columns(pl.when(~pl.col("duplicate")).then(pl.col("valid_from", "valid_until")))
    )
    alone = versions.filter(~pl.col("date_only")).join(links, on="record", how="anti").with_columns(duplicate=False)
    return pl.concat([alone, merged.select(alone.columns)])
