"""Links between records that have an id in common."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.literature.papers.identifiers import ARXIV as ARXIV_ID
from qforecast_assets.literature.papers.identifiers import every_id

# Those who give each paper one id, as bits of a record's `named_by`.
NOBODY, ARXIV, USER = 0, 1, 2
KEYS = [*(f"{name}_key" for name in every_id()), "other_doi_keys", "titled_doi_key"]
# Keys link records unless these have given them two ids. A DOI may be that of a book, or of a paper and its erratum.
LINKS = {NOBODY: ["paper_id_key", "arxiv_id_key"], ARXIV: ["pmid_key", "titled_doi_key"], ARXIV | USER: KEYS}


def id_keys() -> list[pl.Expr]:
    """Hashes, to keep the ids of millions of papers small."""
    title = pl.when(pl.col("origin").is_null()).then("title").str.to_lowercase().str.replace_all(r"[\W_]+", "")
    titled_doi = pl.concat_str(pl.coalesce("doi", "paper_id"), title)
    return [
        *(pl.when(one.is_not_null()).then(one.hash()).alias(f"{name}_key") for name, one in every_id().items()),
        pl.col("other_dois").str.split(" ").list.eval(pl.element().hash()).alias("other_doi_keys"),
        pl.when(titled_doi.is_not_null()).then(titled_doi.hash()).alias("titled_doi_key"),
    ]


def named_by() -> pl.Expr:
    on_arxiv = pl.col("arxiv_id").is_not_null() | pl.col("paper_id").str.contains(f"^({ARXIV_ID})$")
    return pl.when(on_arxiv).then(ARXIV).when(pl.col("origin").is_null()).then(USER).otherwise(NOBODY).alias("named_by")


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
    """Rows of `record`, `other`, the `day` by which both were out, and who may overrule the link: `unless`."""
    links = pl.concat(
        sharing(rows, keys).select("record", "day", other=pl.col("record").first().over("key"), unless=unless)
        for unless, keys in LINKS.items()
    )
    return links.filter(pl.col("record") != pl.col("other")).unique(
        ["record", "other", "day"], keep="first", maintain_order=True
    )
