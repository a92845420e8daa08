"""Who works on an item: the most active authors of its matching papers, and the latest of those papers."""

import polars as pl
from scipy import sparse

from qforecast_assets.literature.papers.authors import written_names
from qforecast_assets.literature.papers.duplicates.likeness import surnames_of
from qforecast_assets.literature.queries.words import written_words

MOST = 5
# A longer list is a collaboration's, whose members sign all of its papers. Only its first name counts.
MOST_AUTHORS = 50
INITIALS = r"\b(\p{Lu})\p{Lu}{1,2}\b"
NOT_NAMES = r"(?i)^(?:et al|others|jr|sr|ii|iii|anonymous|\[anonymous\])?\.?$"


def pairs_of(matches: sparse.csr_array) -> pl.DataFrame:
    cells = matches.tocoo()
    return pl.DataFrame({"item": cells.row, "paper": cells.col}, schema={"item": pl.Int64, "paper": pl.UInt32})


def latest_papers(matches: sparse.csr_array, papers: pl.DataFrame, most: int = MOST) -> pl.DataFrame:
    """`item`, which is a row of the matches, and `paper_id`, `title` and `published`, the latest first."""
    listed = papers.select("paper_id", "title", "published").with_row_index("paper")
    rows = pairs_of(matches).join(listed, on="paper").drop("paper")
    rows = rows.sort("item", "published", "paper_id", descending=[False, True, True])
    return rows.group_by("item", maintain_order=True).head(most)


def active_authors(matches: sparse.csr_array, papers: pl.DataFrame, most: int = MOST) -> pl.DataFrame:
    """`item`, `author` and their number of `papers`. Of two with as many, the one who published later is first."""
    pairs = pairs_of(matches)
    matched = papers.select("authors", "published").with_row_index("paper").join(pairs, on="paper", how="semi")
    rows = pairs.join(signatures(matched), on="paper")
    # "A. Doe" is "Ann Doe" if no other Doe with that initial writes on the item.
    given, namesakes = pl.col("given"), ["item", "surname", "initial"]
    in_full = rows.group_by(namesakes).agg(only=pl.when(given.drop_nulls().n_unique() == 1).then(given.max()))
    return (
        rows.join(in_full, on=namesakes, nulls_equal=True)
        .with_columns(given.fill_null(pl.col("only")))
        .sort(pl.col("author").str.len_chars(), "author")
        .group_by(*namesakes, "given")
        .agg(pl.col("author").last(), pl.col("published").max(), papers=pl.col("paper").n_unique().cast(pl.Int64))
        .sort("item", "papers", "published", "author", descending=[False, True, True, False])
        .group_by("item", maintain_order=True)
        .head(most)
        .select("item", "author", "papers")
    )


def signatures(papers: pl.DataFrame) -> pl.DataFrame:
    """A row for each author of each paper. `given` is null where there is only an initial."""
    names, author = written_names(pl.col("authors")), pl.col("author")
    signed = (
        papers.with_columns(
            author=names.list.head(pl.when(names.list.len() > MOST_AUTHORS).then(1).otherwise(MOST_AUTHORS))
        )
        .explode("author")
        .with_columns(author.str.replace(r" et al\.?$", "").str.replace_all(r"[\s~]+", " ").str.strip_chars())
        .filter(~author.str.contains(NOT_NAMES))
        # "Doe, Ann" and "Doe AB" are turned round.
        .with_columns(
            author.str.replace(r"^([^,]+), ?([^,]+)$", "$2 $1").str.replace(r"^(.*\p{Ll}) (\p{Lu}{1,3})$", "$2 $1")
        )
    )
    plain = pl.when(author.str.contains(r"\p{Ll}")).then(author.str.replace(INITIALS, "$1")).otherwise(author)
    first = written_words(plain.str.replace(r"^(\w{2,})-", "$1")).list.first()
    people = signed.select(author.unique()).with_columns(
        surname=surnames_of(author).list.last().fill_null(author),
        initial=first.str.head(1),
        given=pl.when(first.str.len_chars() > 1).then(first),
    )
    return signed.drop("authors").join(people, on="author")
