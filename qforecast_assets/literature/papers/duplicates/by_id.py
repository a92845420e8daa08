"""Links between records that have an id in common."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.literature.papers.identifiers import every_id

KEYS = [*(f"{name}_key" for name in every_id()), "other_doi_keys"]
# No two papers have one of these in common. Any other id may be a mistake, or name a paper and its erratum.
SURE_KEYS = ["paper_id_key", "arxiv_id_key"]


def id_keys() -> list[pl.Expr]:
    """Hashes, to keep the ids of millions of papers small."""
    return [
        *(pl.when(one.is_not_null()).then(one.hash()).alias(f"{name}_key") for name, one in every_id().items()),
        pl.col("other_dois").str.split(" ").list.eval(pl.element().hash()).alias("other_doi_keys"),
    ]


def sharing(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Each record that has a key of another's, earliest first, with the day since which it has."""

    def claims(name: str) -> pl.DataFrame:
        held = rows.select("record", "rank", day="text_known", key=name).drop_nulls("key")
        return held.explode("key") if held.schema["key"].is_nested() else held

    every = pl.concat(map(claims, keys)).sort("key", "record")
    key, record = pl.col("key"), pl.col("record")
    shared = every.filter((key == key.shift()) & (record != record.shift()))["key"]
    in_order = every.filter(key.is_in(shared.implode())).sort("day", "rank")
    return in_order.unique(["key", "record"], keep="first", maintain_order=True)


def id_links(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of `record`, `other`, the `day` by which both were out, and whether the link is `sure`."""
    links = pl.concat(
        sharing(rows, keys).select("record", "day", other=pl.col("record").first().over("key"), sure=keys is SURE_KEYS)
        for keys in (SURE_KEYS, KEYS)
    )
    return links.filter(pl.col("record") != pl.col("other")).unique(maintain_order=True)
