"""Where a paper appeared: its `venue` or, if it names none, its `categories`."""

import polars as pl

# An arXiv category, such as `hep-th` or `q-bio.PE`, at the head of a list of them.
PRIMARY_CATEGORY = r"^([a-z-]+\.[A-Za-z-]+|[a-z]+-(?:ph|th|ex|lat|qc|mat|bio))(?: |$)"
# arXiv divided these archives when they were already large, and the same papers went on coming.
DIVIDED = r"^(astro-ph)\..*"
EDITION = r"\d+(?:st|nd|rd|th)?"
NO_LETTER_OR_DIGIT = r"[^\p{L}\p{N}]+"


def written() -> pl.Expr:
    return pl.coalesce(
        pl.col("venue").cast(pl.String).replace("", None), pl.col("categories").cast(pl.String), pl.lit("")
    )


def spelling() -> pl.Expr:
    """What a list of uncounted venues holds. A recount needs no more than this."""
    return written().str.to_lowercase().str.replace_all(NO_LETTER_OR_DIGIT, "").alias("spelling")


def is_category() -> pl.Expr:
    return written().str.contains(PRIMARY_CATEGORY).alias("is_category")


def name() -> pl.Expr:
    return pl.coalesce(written().str.extract(PRIMARY_CATEGORY).str.replace(DIVIDED, "$1"), written()).alias("name")


def series() -> pl.Expr:
    """The same for every spelling of a journal, and for every edition of a conference."""
    return name().str.to_lowercase().str.replace_all(f"{EDITION}|{NO_LETTER_OR_DIGIT}", "").alias("series")
