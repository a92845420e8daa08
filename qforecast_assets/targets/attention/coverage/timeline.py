"""Papers counted by quarter, back from a day, so that a year can begin wherever a change does."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np
import polars as pl

from qforecast_assets.literature.papers.dates import first_possible_day

YEAR = 4
# A change is judged by up to this many years on each side of it.
YEARS_AROUND = 3
# The corpus begins after this share of its papers, which may be dated far too early.
STRAY_SHARE = 0.001
# A corpus whose first paper is a few days into a quarter has the whole of it.
FIRST_DAYS = timedelta(days=31)


@dataclass(frozen=True)
class Timeline:
    # Quarter q runs from the day after edges[q] through edges[q + 1].
    edges: pl.Series

    @classmethod
    def of(cls, papers: pl.DataFrame, through: date) -> Self:
        days = papers.select(first_possible_day()).to_series().sort()
        first = days[int(STRAY_SHARE * len(days))] - FIRST_DAYS
        back = pl.int_range(YEAR * (through.year - first.year + 1), -1, -1)
        next_day = pl.lit(through + timedelta(days=1))
        edges = pl.select(next_day.dt.offset_by(pl.format("-{}q", back)).dt.offset_by("-1d")).to_series()
        return cls(edges.filter(edges >= first))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def count(self, papers: pl.DataFrame) -> np.ndarray:
        quarters = self.edges.search_sorted(papers["published"]).to_numpy()
        return np.bincount(quarters, minlength=len(self) + 2)[1:-1]

    def first_day(self, quarter: int) -> date:
        edge: date = self.edges[quarter]
        return edge + timedelta(days=1)


def years_before(counts: np.ndarray, quarter: int) -> np.ndarray:
    """The nearest first."""
    return years_from(counts[:quarter][::-1], 0, with_last=False)


def years_from(counts: np.ndarray, quarter: int, with_last: bool = True) -> np.ndarray:
    """Where the papers end part of the way through one of them, the last twelve months stand for it."""
    starts = range(quarter, min(quarter + YEARS_AROUND * YEAR, len(counts)), YEAR)
    last = len(counts) - YEAR
    return np.array([counts[min(start, last) :][:YEAR].sum() for start in starts if with_last or start <= last])


def sharpest_turns(counts: np.ndarray) -> list[tuple[int, int]]:
    """The quarters at which a year differs most from the one before, among those nearby. 1 is up and -1 is down."""
    if len(counts) < 2 * YEAR:
        return []
    yearly = np.convolve(counts, np.ones(YEAR, int), "valid")
    before, after = yearly[:-YEAR], yearly[YEAR:]
    contrast = (after - before) / np.sqrt(after + before + 1)
    turns = []
    for position, way in enumerate(np.sign(contrast).astype(int)):
        start = max(position - YEAR + 1, 0)
        if way and start + np.argmax(way * contrast[start : position + YEAR]) == position:
            turns.append((position + YEAR, int(way)))
    return turns
