"""Finding the questions on a topic or in an area, given in free text."""

import re

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.study.field import Field


def subfield_named(field: Field, text: str) -> str | None:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]+", " ", name).strip().lower()

    return next((name for name in field.subfields if plain(name) == plain(text)), None)


def in_area(rows: pl.DataFrame, text: str) -> pl.DataFrame:
    """Those in the area of this name or, if there is none, in each whose name holds the text."""
    areas, wanted = rows["area"].drop_nulls().unique().sort().to_list(), text.strip().casefold()
    found = [area for area in areas if wanted == area.casefold()] or [a for a in areas if wanted in a.casefold()]
    if not found:
        known = f"Choose from: {'; '.join(areas)}." if areas else "These questions have no areas."
        raise QforecastError(f"There is no area {text!r}. {known}")
    return rows.filter(pl.col("area").is_in(found))


def holds_all(texts: pl.Series, stems: pl.Series) -> pl.Series:
    found = count_terms(texts.fill_null("")).stemmed.onto(stems)
    return pl.Series((found > 0).sum(axis=1) == len(stems))


def about_topic(rows: pl.DataFrame, topic: str, field: Field) -> pl.DataFrame:
    """Questions that hold every word of the topic, in any form, or of which most sources do. Or its subfield's."""
    stems = count_terms(pl.Series([topic])).stemmed.vocabulary
    if stems.is_empty():
        raise QforecastError(f"The topic {topic!r} has no word to search for.")
    quoted = rows.select("question_id", "evidence").explode("evidence").unnest("evidence")
    quoted = quoted.with_columns(text=pl.concat_str("title", "sentence", separator=" ", ignore_nulls=True))
    shares = quoted.with_columns(hit=holds_all(quoted["text"], stems)).group_by("question_id").agg(pl.col("hit").mean())
    by_sources = pl.col("question_id").is_in(shares.filter(pl.col("hit") >= 0.5)["question_id"].implode())
    in_subfield = (pl.col("subfield") == (subfield_named(field, topic) or "")).fill_null(False)
    # A theme's query holds the other forms of its name.
    words = pl.concat_str("question", pl.when(source="theme").then("query"), separator=" ", ignore_nulls=True)
    return rows.filter(pl.lit(holds_all(rows.select(words).to_series(), stems)) | by_sources | in_subfield)
