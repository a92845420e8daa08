"""Assigning papers to subfields by weighted phrases."""

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.language import is_english
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.papers.categories import other_names
from qforecast_assets.study.field import Field, Subfield, any_of

MAX_HITS = 3


def phrase_score(subfield: Subfield) -> pl.Expr:
    return pl.sum_horizontal(
        weight * pl.col("text").str.count_matches(any_of([phrase])).clip(upper_bound=MAX_HITS)
        for weight, phrases in subfield.phrases.items()
        for phrase in phrases
    )


def subfield_scores(texts: pl.DataFrame, field: Field) -> pl.DataFrame:
    """For rows of `text` and `categories`: row `index`, subfield and score, wherever a phrase occurs."""
    lowered = texts.lazy().with_columns(pl.all().str.to_lowercase()).with_row_index().collect().lazy()
    plans = [pl.LazyFrame(schema={"index": pl.UInt32, "subfield": pl.String, "score": pl.UInt32})]
    for name, subfield in field.subfields.items():
        # One pass finds the few papers that are worth counting phrase by phrase.
        mentioning = lowered.filter(pl.col("text").str.contains(any_of(subfield.all_phrases)))
        home = [category.lower() for category in subfield.categories]
        home += other_names(home, with_subcategories=False)
        listed = pl.col("categories").str.split(" ").list.eval(pl.element().is_in(home)).list.any()
        score = phrase_score(subfield) + listed.fill_null(False)
        plans.append(mentioning.select("index", subfield=pl.lit(name), score=score))
    try:
        return pl.concat(pl.collect_all(plans), how="vertical_relaxed")
    except pl.exceptions.ComputeError as error:
        raise QforecastError(f"A phrase of the field file cannot be used: {' '.join(str(error).split())}") from None


def assign_subfields(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    """Rows of the papers' `index` and subfield."""
    texts = papers.select("categories", text=paper_text())
    members = subfield_scores(texts, field).filter(pl.col("score") >= field.threshold).drop("score")
    if field.english_only and len(members):
        return members.filter(papers.select(is_english(pl.col("abstract"))).to_series().gather(members["index"]))
    return members
