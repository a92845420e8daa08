"""What every export's records need, whichever service wrote them."""

import polars as pl

NO_ABSTRACT = r"(?i)^\W*(no abstract( is)?( available| provided)?|abstract( is)? (not |un)available|abstract)\W*$"
YEAR = r"(?:19|20)\d\d"
# A notice names the journal's year, which would bring a later date into the text of a preprint's window.
CLOSING_NOTICE = (
    rf"""(?<end>[.?!)\]"”]) ?\(?(?:(?:Crown )?Copyright:? ?(?:©|\([Cc]\)|{YEAR})|©|\([Cc]\) ?(?:{YEAR}|The Author)"""
    r"|Psyc(?:INFO|Info) Database Record).{0,400}$"
)
OPENING_NOTICE = (
    r"^(?:Copyright )?©(?:.{0,200}?All [Rr]ights [Rr]eserved\.?"
    r"|.{0,120}?(?:\b(?:Ltd|Inc|B\.V|IEEE|Society|Nature|Press|Authors?|et al)|Author\(s\))\.) ?"
)
MAY_HAVE_NOTICE = ["©", "(c)", "(C)", "Copyright", "Database Record"]


def is_exported() -> pl.Expr:
    """The rows of a table with ids of the user's own are taken as they stand."""
    return pl.col("origin").is_not_null()


def bare_abstract() -> pl.Expr:
    """Without the publisher's notice, and null if it only says that there is none."""
    text = pl.col("abstract")
    noticed = pl.when(is_exported() & text.str.contains_any(MAY_HAVE_NOTICE)).then(text)
    bare = noticed.str.replace(OPENING_NOTICE, "").str.replace(CLOSING_NOTICE, "${end}").fill_null(text)
    return pl.when(~is_exported() | ((bare != "") & ~bare.str.contains(NO_ABSTRACT))).then(bare).alias("abstract")


def parted_authors() -> pl.Expr:
    """OpenAlex's CSV puts a bar between names."""
    return pl.when(is_exported()).then(pl.col("authors").str.replace_all(r" ?\| ?", "; ")).otherwise("authors")
