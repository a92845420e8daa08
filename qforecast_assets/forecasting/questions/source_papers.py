"""A question may not rest on a paper from after its cutoff (rule 1)."""

from datetime import date

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.paper_ids import announced_month
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.dates import first_possible_day, straddles


def dated_sources(
    evidence: pl.DataFrame, literature: Literature, cutoff: date, origin: object, remedy: str
) -> pl.DataFrame:
    """The evidence with each paper's date, where the corpus has it. Refuses a paper from after the cutoff."""
    evidence = evidence.drop("published", strict=False).with_columns(
        current_ids(literature.study, evidence["paper_id"], cutoff)
    )
    dates = literature.dates_of(evidence["paper_id"], cutoff)
    dated = evidence.join(
        dates.select("paper_id", "published", first_possible_day()), on="paper_id", how="left", maintain_order="left"
    )
    # An arXiv id gives the month of announcement, which can be some weeks after submission.
    day = pl.col("published").fill_null(announced_month(pl.col("paper_id")).dt.offset_by("-1mo"))
    for question, paper, unsure in (
        dated.filter(day > cutoff).select("question_id", "paper_id", straddles(cutoff)).rows()
    ):
        appeared = "may have appeared" if unsure else "appeared"
        raise QforecastError(
            f"{origin}: {question} rests on {paper}, which {appeared} after its cutoff, {cutoff}. {remedy}"
        )
    return dated.drop("published_from")
