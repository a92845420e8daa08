"""The past papers nearest a question, and the trend of its topic."""

from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.corpus.literature import Window
from qforecast_assets.corpus.past import Past
from qforecast_assets.text.search import Search, blocks, top
from qforecast_assets.text.terms import count_terms

NEAR_COSINE = 0.1
NEAREST, RECENT_YEARS, FEWEST_FOR_A_TREND = 3, 3, 5
ARXIV_ID = r"^(\d{4}\.\d{4,5}|[a-z-]+(\.[a-z]{2})?/\d{7})$"
PAPER = pl.Struct({"paper_id": pl.String, "title": pl.String, "published": pl.Date, "url": pl.String})
SCHEMA: dict[str, Any] = {
    "nearest_papers": pl.List(PAPER),
    "trend": pl.String,
    "near_per_year": pl.List(pl.Int64),
    "share_per_year": pl.List(pl.Float64),
}


def arxiv_link(simulated: bool) -> pl.Expr:
    """Null for a paper that is not on arXiv."""
    on_arxiv = pl.col("paper_id").str.contains(ARXIV_ID) & (not simulated)
    return pl.when(on_arxiv).then("https://arxiv.org/abs/" + pl.col("paper_id")).alias("url")


def describe_trend(near: np.ndarray, papers: np.ndarray) -> str:
    """By share of the subfield, since the subfield and our sample of it both grow. Years run oldest first."""
    recent, earlier = int(near[-RECENT_YEARS:].sum()), int(near[:-RECENT_YEARS].sum())
    expected = papers[-RECENT_YEARS:].sum() / max(papers.sum(), 1)
    if recent + earlier < FEWEST_FOR_A_TREND or expected in (0, 1):
        return f"too few nearby papers to tell ({recent + earlier})"
    surprise = (recent - expected * (recent + earlier)) / np.sqrt(expected * (1 - expected) * (recent + earlier))
    word = "rising" if surprise > 1.64 else "falling" if surprise < -1.64 else "steady"
    shares = recent / papers[-RECENT_YEARS:].sum(), earlier / papers[:-RECENT_YEARS].sum()
    lately = f"{shares[0]:.1%} of the subfield in the last {RECENT_YEARS} years ({recent} papers)"
    return f"{word}: {lately}, {shares[1]:.1%} before"


def of_cell(questions: pl.DataFrame, window: Window, years: int, simulated: bool) -> pl.DataFrame:
    search = Search(window.index, count_terms(questions["question"]))
    by_year = (np.minimum(window.ages.astype(int), years - 1)[:, None] == np.arange(years)[::-1]).astype(np.float32)
    papers, per_year = (
        window.papers.select("paper_id", "title", "published", arxiv_link(simulated)),
        by_year.sum(axis=0),
    )
    rows = []
    for block in blocks(len(questions), len(window)):
        cosines = search.cosine(block)
        nearest, similarities = top(cosines, NEAREST)
        found = iter(papers[nearest[similarities > 0]].to_dicts())
        for count, near in zip(
            (similarities > 0).sum(axis=1), (cosines >= NEAR_COSINE).astype(np.float32) @ by_year, strict=True
        ):
            shares = (near / np.maximum(per_year, 1)).astype(float).round(4)
            rows.append(
                (
                    [next(found) for _ in range(count)],
                    describe_trend(near, per_year),
                    near.astype(int).tolist(),
                    shares.tolist(),
                )
            )
    return pl.DataFrame(rows, SCHEMA, orient="row").with_columns(questions["question_id"])


def with_surroundings(questions: pl.DataFrame, past: Past) -> pl.DataFrame:
    study = past.study
    cells = [
        of_cell(cell, past[subfield], study.settings.past_years, study.field.simulated)
        for (subfield,), cell in questions.group_by("subfield")
    ]
    return questions.join(pl.concat(cells), on="question_id", maintain_order="left")
