"""Links between records whose texts are copies of one another."""

from collections.abc import Callable

import polars as pl

from qforecast_assets.literature.papers.duplicates.by_id import ARXIV
from qforecast_assets.literature.papers.duplicates.fingerprints import KEYS
from qforecast_assets.literature.papers.duplicates.likeness import Text, are_copies

# Of the earlier texts that share a key, only the latest few are compared. So a common key costs little.
NEIGHBOURS = 4
PAIRS_AT_ONCE = 50_000
# Gives `version_id`, `title`, `abstract` and `authors` for the ids of versions.
Fetch = Callable[[pl.Series], pl.DataFrame]


def may_agree(name: str) -> pl.Expr:
    """Whether half the shorter list's words may be in the other. Null if either is empty."""
    ours, theirs = pl.col(name), pl.col(f"{name}_other")
    fewer = pl.min_horizontal(ours.bitwise_count_ones(), theirs.bitwise_count_ones())
    return pl.when(fewer > 0).then(2 * (ours & theirs).bitwise_count_ones() >= fewer)


def candidates(texts: pl.DataFrame, key: str) -> pl.DataFrame:
    """Row `number`s and those of `other`, earlier rows. So no later text changes which earlier ones are compared."""
    sharing = texts.select("number", key, "paper_id_key", "title_bits", "author_bits").drop_nulls(key)
    sharing = sharing.filter(pl.col(key).is_duplicated()).sort(key, "number")
    pairs = pl.concat(
        sharing.with_columns(pl.all().shift(step).name.suffix("_other"))
        .filter(pl.col(key) == pl.col(f"{key}_other"), pl.col("paper_id_key") != pl.col("paper_id_key_other"))
        .select("number", other="number_other", titles=may_agree("title_bits"), authors=may_agree("author_bits"))
        for step in range(1, NEIGHBOURS + 1)
    )
    return pairs.filter(pl.col("titles") | pl.col("authors").fill_null(False))


def worth_reading(texts: pl.DataFrame) -> pl.DataFrame:
    """One common key may be chance. It takes a second, or both a like title and like authors."""
    found = pl.concat(candidates(texts, key).with_columns(weight=2 if key == "title_key" else 1) for key in KEYS)
    pairs = found.group_by("number", "other", "titles", "authors").agg(pl.col("weight").sum())
    likely = pairs.filter((pl.col("weight") > 1) | (pl.col("titles") & pl.col("authors").fill_null(True)))
    return likely["number", "other"].sort("number", "other")


def text_links(versions: pl.DataFrame, fingerprints: pl.DataFrame, fetch: Fetch) -> pl.DataFrame:
    """Rows of `record`, `other` and the `day` by which both texts were out."""
    # A later export may have rewritten a text, and the first stands.
    firsts = versions.sort("text_known", "first_batch", "version_id").unique(
        ["paper_id_key", "text_known"], keep="first", maintain_order=True
    )
    texts = firsts.with_row_index("number").join(fingerprints, on="version_id", how="left", maintain_order="left")
    pairs = worth_reading(texts)
    copies = pl.concat([pairs.clear(), *(verified(some, texts, fetch) for some in pairs.iter_slices(PAIRS_AT_ONCE))])
    later, earlier = (texts["record", "text_known"][copies[end]] for end in ("number", "other"))
    return later.select("record", other=earlier["record"], day="text_known")


def verified(pairs: pl.DataFrame, texts: pl.DataFrame, fetch: Fetch) -> pl.DataFrame:
    later, earlier = (texts[pairs[end]] for end in ("number", "other"))
    rows = fetch(pl.concat([later["version_id"], earlier["version_id"]]).unique())
    # arXiv keeps a paper's versions under one id, and no paper is published again within its own month.
    month = (later["published"] - later["published_from"]).dt.total_days() < 31
    on_arxiv = (later["named_by"] == ARXIV) & (earlier["named_by"] == ARXIV)
    side_by_side = on_arxiv | (month & (later["published"] == earlier["published"]))
    ones, others = (
        Text.each_of(end[["version_id"]].join(rows, on="version_id", maintain_order="left")) for end in (later, earlier)
    )
    return pairs.filter(pl.Series(map(are_copies, ones, others, side_by_side, strict=True), dtype=pl.Boolean))
