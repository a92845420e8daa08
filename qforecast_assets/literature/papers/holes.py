"""Stretches of time whose papers a corpus lacks."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

HOLE_DAYS, HOLE_PAPERS = 45, 30
USUAL_DAYS = 60
# A few misdated papers, up to this share of those that were due, do not fill a hole.
STRAY_SHARE = 0.03
FIRST_SILENCE_DAYS = 7


@dataclass(frozen=True)
class Hole:
    first: date
    last: date

    def __str__(self) -> str:
        return f"from {self.first} to {self.last}"

    def spoils(self, after: date, through: date) -> bool:
        """A window that only touches its edge is whole."""
        return (min(self.last, through) - max(self.first - timedelta(days=1), after)).days >= HOLE_DAYS


def find_holes(days: np.ndarray, counts: np.ndarray, through: date | None = None) -> list[Hole]:
    """From each publishing day's number of papers. A silence after the last one counts if it ends by `through`."""
    if through and len(days) and np.datetime64(through) > days[-1]:
        days, counts = np.append(days, np.datetime64(through) + 1), np.append(counts, 0)
    numbers, totals = days.astype(int), np.cumsum(counts)
    gaps, holes = np.diff(numbers), []
    in_hole = np.zeros(len(gaps), bool)
    for start in np.flatnonzero((gaps >= FIRST_SILENCE_DAYS) & (totals[:-1] >= HOLE_PAPERS)):
        before = np.flatnonzero(~in_hole[:start])[-USUAL_DAYS:]
        if in_hole[start] or not len(before):
            continue
        rate = counts[before].sum() / gaps[before].sum()
        due, found = rate * (numbers[start + 1 :] - numbers[start]), totals[start:-1] - totals[start]
        end = start + 1 + int(np.argmax(STRAY_SHARE * due - found))
        length = numbers[end] - numbers[start]
        around = np.concatenate([gaps[before], gaps[end : end + USUAL_DAYS]])
        if rate * length >= HOLE_PAPERS and length >= shortest_hole(around):
            in_hole[start:end] = True
            holes.append(Hole((days[start] + 1).item(), (days[end] - 1).item()))
    return holes


def shortest_hole(gaps: np.ndarray) -> float:
    """A field that publishes in bursts, as conferences do, is silent for months with nothing missing."""
    # The gap in which a typical day falls, among those that recur: the two longest may be holes themselves.
    recurring = np.minimum(gaps, np.sort(gaps)[-3:][0])
    usual = float(np.median(np.repeat(recurring, recurring)))
    return max(HOLE_DAYS, min(6 * usual, usual + 300))


def papers_per_day(history: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    counted = history.group_by("published").agg(pl.col("paper_id").n_unique()).sort("published")
    return counted["published"].to_numpy(), counted["paper_id"].to_numpy().astype(int)
