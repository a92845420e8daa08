"""The papers that match each query, year by year, on both sides of its cutoff."""

from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.targets.attention.counting import matching_papers

LATEST_SINCE = 5


class Trends(NamedTuple):
    # The last day of each year, counted from the cutoff, and the field's papers in it.
    years: pl.DataFrame
    # For each question: its matching papers in each year, as `near`, and its `later_papers`.
    questions: pl.DataFrame


def year_ends(cutoff: date, past_years: int, through: date) -> list[date]:
    """The last year is cut short if the papers were counted only so far."""
    ends = [add_years(cutoff, offset) for offset in range(1 - past_years, 1)]
    while ends[-1] < through:
        ends.append(min(through, add_years(cutoff, len(ends) - past_years + 1)))
    return ends


def measure_trends(
    field: WholeField,
    queries: pl.DataFrame,
    cutoff: date,
    ends: list[date],
    listed_through: date,
    is_counted: pl.Expr,
) -> Trends:
    """By the sealed queries, without their left-out sources or the uncounted venues, as the attention count is.

    Papers after the last of `ends` are listed, but not counted.
    """
    start = add_years(cutoff, -sum(end <= cutoff for end in ends))
    windows = [field.between(start, cutoff), field.between(cutoff, listed_through)]
    windows = [window.where(is_counted) for window in windows]
    papers = pl.concat(window.papers["paper_id", "published"] for window in windows)
    papers = papers.with_columns(year=pl.Series(ends).search_sorted(papers["published"]))
    found = [matching_papers(queries, window) for window in windows if len(window)]
    if not found:
        return Trends(pl.DataFrame(), queries.select("question_id"))
    sources = queries.select("question_id", paper_id="left_out").explode("paper_id")
    near = pl.concat(found).join(sources, on=["question_id", "paper_id"], how="anti").join(papers, on="paper_id")
    before = pl.col("published") <= cutoff
    questions = (
        near.sort("published", "paper_id", descending=True)
        .group_by("question_id")
        .agg(
            near=pl.concat_list((pl.col("year") == year).sum() for year in range(len(ends))),
            later_papers=pl.col("paper_id").filter(~before).head(LATEST_SINCE),
        )
    )
    totals = np.bincount(papers["year"].to_numpy(), minlength=len(ends))[: len(ends)]
    return Trends(pl.DataFrame({"end": ends, "papers": totals}), questions)
