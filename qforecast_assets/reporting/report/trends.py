"""The papers near each question, year by year, on both sides of its cutoff."""

from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.targets.attention.counting import matching_papers

CLOSEST_BEFORE, CLOSEST_SINCE = 12, 5
# Only the few English words of such a paper have a weight, which makes it seem closer than it is.
OTHER_SCRIPT = r"[\p{L}--[\p{Latin}\p{Greek}\p{Common}]]{2}"


class Trends(NamedTuple):
    # The last day of each year, counted from the cutoff, and the field's papers in it.
    years: pl.DataFrame
    # For each question: `near` papers in each year, `near_titles` from before the cutoff and `later_papers`.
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
) -> Trends:
    """By the sealed queries and without the sources that they leave out, as the attention count is.

    Papers after the last of `ends` are listed, but not counted.
    """
    start = add_years(cutoff, -sum(end <= cutoff for end in ends))
    windows = [field.between(start, cutoff), field.between(cutoff, listed_through)]
    papers = pl.concat(window.papers["paper_id", "title", "published"] for window in windows)
    papers = papers.with_columns(year=pl.Series(ends).search_sorted(papers["published"]))
    found = [matching_papers(queries, window) for window in windows if len(window)]
    if not found:
        return Trends(pl.DataFrame(), queries.select("question_id"))
    sources = queries.select("question_id", paper_id="left_out").explode("paper_id")
    near = pl.concat(found).join(sources, on=["question_id", "paper_id"], how="anti").join(papers, on="paper_id")
    before = pl.col("published") <= cutoff
    questions = (
        near.sort(
            ~pl.col("title").str.contains(OTHER_SCRIPT), "published", "paper_id", descending=True, nulls_last=True
        )
        .group_by("question_id")
        .agg(
            near=pl.concat_list((pl.col("year") == year).sum() for year in range(len(ends))),
            near_titles=pl.col("title").filter(before).head(CLOSEST_BEFORE),
            later_papers=pl.col("paper_id").filter(~before).head(CLOSEST_SINCE),
        )
    )
    totals = np.bincount(papers["year"].to_numpy(), minlength=len(ends))[: len(ends)]
    return Trends(pl.DataFrame({"end": ends, "papers": totals}), questions)
