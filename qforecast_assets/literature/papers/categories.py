"""Whether a row's arXiv categories put it in the field."""

import polars as pl

from qforecast_assets.study.field import Field


def in_categories(categories: list[str]) -> pl.Expr:
    """A category takes in its sub-categories, and cross-lists count. A field without categories takes every paper."""
    if not categories:
        return pl.lit(True)
    names = "|".join(map(pl.escape_regex, categories))
    return pl.col("categories").str.contains(rf"(?i)(^| )({names})([. ]|$)")


def listed_categories() -> pl.Expr:
    return pl.col("categories").str.extract_all(r"[\w.-]+").list.join(" ")


def is_outside(field: Field) -> pl.Expr:
    """A row that names no category is taken to belong."""
    return ~(in_categories(field.categories) | (pl.col("categories").fill_null("") == ""))
