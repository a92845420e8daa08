"""A question may not rest on a paper from after its cutoff (rule 1)."""

from datetime import date

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.paper_ids import announced_month, paper_ids


def dated_sources(
    evidence: pl.DataFrame, dates: pl.DataFrame, cutoff: date, origin: object, remedy: str
) -> pl.DataFrame:
    """The evidence with each paper's date, where the corpus has it. Refuses a paper from after the cutoff."""
    evidence = evidence.drop("published", strict=False).with_columns(paper_ids(evidence["paper_id"]))
    dated = evidence.join(dates, on="paper_id", how="left", maintain_order="left")
    # An arXiv id gives the month of announcement, which can be some weeks after submission.
    day = pl.col("published").fill_null(announced_month(pl.col("paper_id")).dt.offset_by("-1mo"))
    for question, paper in dated.filter(day > cutoff)["question_id", "paper_id"].rows():
        raise QforecastError(
            f"{origin}: {question} rests on {paper}, which appeared after its cutoff, {cutoff}. {remedy}"
        )
    return dated
