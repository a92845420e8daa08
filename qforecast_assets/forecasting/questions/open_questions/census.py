"""Every distinct open question that a window states, with the sentences that state it."""

from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.open_questions.grouping import first_wordings
from qforecast_assets.forecasting.questions.screening import names_year_after
from qforecast_assets.literature.papers.dates import published_between

IN_TIME = ["published", "paper_id", "position", "version_id"]


def with_question_ids(statements: pl.DataFrame) -> pl.DataFrame:
    firsts = first_wordings(statements.select("gist", "abbreviated_gist").iter_rows())
    ids = pl.Series([f"census-{digest_of(gist)[:12]}" for gist in firsts], dtype=pl.String)
    return statements.with_columns(question_id=ids)


def take_census(stated: pl.DataFrame, after: date, cutoff: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions and their evidence. Papers up to `after` serve only to keep each question's id."""
    usable = stated.filter(pl.col("question").is_not_null(), pl.col("published") <= cutoff).sort(IN_TIME)
    # Years are screened after grouping, since which of them are later depends on the cutoff.
    raised = with_question_ids(usable).filter(published_between(after, cutoff), ~names_year_after(cutoff.year))
    # A question takes its commonest wording, and failing that its shortest.
    commonest = [-pl.len().over(column).cast(pl.Int64) for column in ("gist", "subject")]
    by_wording = raised.with_row_index("turn").sort(*commonest, pl.col("question").str.len_chars(), "turn")
    ordered = by_wording.with_columns(leads=pl.col("question_id").is_first_distinct()).sort(
        "question_id", ~pl.col("leads"), "turn"
    )
    numbered = ordered.with_columns(position=pl.int_range(pl.len()).over("question_id"))
    return (
        numbered.filter("leads").select("question_id", "question", "source"),
        numbered.select("question_id", "position", "paper_id", "published", "sentence"),
    )
