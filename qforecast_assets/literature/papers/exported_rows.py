"""What every export's records need, whichever service wrote them."""

import polars as pl

NO_ABSTRACT = (
    r"(?i)^\W*(no abstract( is)?( available| provided)?|abstract( is)? (not |un)available|abstract"
    r"|international audience)\W*$"
)


def is_exported() -> pl.Expr:
    """The rows of a table with ids of the user's own are taken as they stand."""
    return pl.col("origin").is_not_null()


def real_abstract() -> pl.Expr:
    """Null if it only says that there is none."""
    return pl.when(~is_exported() | ~pl.col("abstract").str.contains(NO_ABSTRACT)).then("abstract")


def parted_authors() -> pl.Expr:
    """OpenAlex's CSV puts a bar between names."""
    return pl.when(is_exported()).then(pl.col("authors").str.replace_all(r" ?\| ?", "; ")).otherwise("authors")
