"""The past papers nearest a question, and the trend of its topic."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import bdtr, gammaln, softmax

from qforecast_assets.common.text.search import Search, blocks, top
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.papers.links import paper_link

NEAR_COSINE = 0.1
NEAREST, RECENT_YEARS, FEWEST_FOR_A_TREND = 3, 3, 5
CHANCE = 0.05
# Steady: the shares are within the first ratio, and a change by the second is ruled out.
CLOSE_RATIO, RULED_OUT_RATIO = 1.25, 2
PAPER = pl.Struct({"paper_id": pl.String, "title": pl.String, "published": pl.Date, "url": pl.String})
SCHEMA: dict[str, Any] = {
    "nearest_papers": pl.List(PAPER),
    "trend": pl.String,
    "near_per_year": pl.List(pl.Int64),
    "share_per_year": pl.List(pl.Float64),
}


def chance_of_so_many(near: int, papers: int, other_near: int, other_papers: int) -> float:
    """Fisher's exact test, one-sided, that the first share is the larger."""
    total = near + other_near
    here = np.arange(max(0, total - other_papers), min(total, papers) + 1)
    tables = np.array([here, papers - here, total - here, other_papers - total + here])
    return float(softmax(-gammaln(tables + 1).sum(axis=0))[here >= near].sum())


def is_not_much_larger(near: int, papers: int, other_near: int, other_papers: int) -> bool:
    """Whether the first share is at most a little above the other, on enough papers to say so."""
    if_much_larger = RULED_OUT_RATIO * papers / (RULED_OUT_RATIO * papers + other_papers)
    is_close = near / papers <= CLOSE_RATIO * other_near / other_papers
    return is_close and bool(bdtr(near, near + other_near, if_much_larger) < CHANCE)


def describe_trend(near: np.ndarray, papers: np.ndarray) -> str:
    """By share of the subfield, since the subfield and our sample of it both grow. Years run oldest first."""
    recent = int(near[-RECENT_YEARS:].sum()), int(papers[-RECENT_YEARS:].sum())
    earlier = int(near[:-RECENT_YEARS].sum()), int(papers[:-RECENT_YEARS].sum())
    if recent[0] + earlier[0] < FEWEST_FOR_A_TREND or 0 in (recent[1], earlier[1]):
        return f"too few nearby papers to tell ({recent[0] + earlier[0]})"
    if chance_of_so_many(*recent, *earlier) < CHANCE:
        word = "rising"
    elif chance_of_so_many(*earlier, *recent) < CHANCE:
        word = "falling"
    elif is_not_much_larger(*recent, *earlier) and is_not_much_larger(*earlier, *recent):
        word = "steady"
    else:
        word = "unclear"
    lately = f"{recent[0] / recent[1]:.1%} of the subfield in the last {RECENT_YEARS} years ({recent[0]} papers)"
    return f"{word}: {lately}, {earlier[0] / earlier[1]:.1%} before"


def of_cell(questions: pl.DataFrame, window: Window, years: int, simulated: bool) -> pl.DataFrame:
    search = Search(window.index, count_terms(questions["question"]))
    by_year = (np.minimum(window.ages.astype(int), years - 1)[:, None] == np.arange(years)[::-1]).astype(np.float32)
    papers, per_year = (
        window.papers.select("paper_id", "title", "published", paper_link(simulated)),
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
    cells = [
        of_cell(cell, past[subfield], past.years, past.field.simulated)
        for (subfield,), cell in questions.group_by("subfield")
    ]
    return questions.join(pl.concat(cells), on="question_id", maintain_order="left")
