"""Links between records whose texts are copies of one another."""

from collections.abc import Callable

import polars as pl

from qforecast_assets.literature.papers.duplicates.by_id import ARXIV
from qforecast_assets.literature.papers.duplicates.fingerprints import KEYS
from qforecast_assets.literature.papers.duplicates.likeness import Text, are_copies

# Of the earlier texts that share a key, only the latest few are compared. So a common key costs little.
NEIGHBOURS = 4
PAIRS_AT_ONCE = 50_000
NEEDED = ["version_id", "record", "text_known", "published", "published_from", "named_by"]
# The ids of two versions, and whether they were published side by side.
PAIR = ["later", "earlier", "side_by_side"]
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


def text_links(
    versions: pl.DataFrame, fingerprints: pl.DataFrame, copies_among: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Rows of `record`, `other` and the `day` by which both texts were out. `copies_among` does as `verified` does."""
    # A later export may have rewritten a text, and the first stands.
    firsts = versions.sort("text_known", "first_batch", "version_id").unique(
        ["paper_id_key", "text_known"], keep="first", maintain_order=True
    )
    texts = firsts.with_row_index("number").join(fingerprints, on="version_id", how="left", maintain_order="left")
    pairs = worth_reading(texts)
    later, earlier = (texts[NEEDED][pairs[end]] for end in ("number", "other"))
    # arXiv keeps a paper's versions under one id, and no paper is published again within its own month.
    month = (later["published"] - later["published_from"]).dt.total_days() < 31
    on_arxiv = (later["named_by"] == ARXIV) & (earlier["named_by"] == ARXIV)
    side_by_side = on_arxiv | (month & (later["published"] == earlier["published"]))
    links = later.select(
        "record",
        other=earlier["record"],
        day="text_known",
        later="version_id",
        earlier=earlier["version_id"],
        side_by_side=side_by_side.fill_null(False),
    )
    return links.join(copies_among(links[PAIR]), on=PAIR, how="semi", maintain_order="left").drop(PAIR)


def verified(fetch: Fetch, pairs: pl.DataFrame) -> pl.DataFrame:
    """Those that are copies. They have the columns PAIR."""

    def copies(some: pl.DataFrame) -> pl.DataFrame:
        rows = fetch(pl.concat([some["later"], some["earlier"]]).unique())
        ones, others = (
            Text.each_of(some.select(version_id=end).join(rows, on="version_id", maintain_order="left"))
            for end in ("later", "earlier")
        )
        return some.filter(
            pl.Series(map(are_copies, ones, others, some["side_by_side"], strict=True), dtype=pl.Boolean)
        )

    return pl.concat([pairs.clear(), *map(copies, pairs.iter_slices(PAIRS_AT_ONCE))])
