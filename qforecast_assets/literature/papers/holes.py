"""Stretches of time whose papers a corpus lacks."""

from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median_low

import numpy as np
import polars as pl

from qforecast_assets.literature.papers.dates import first_possible_day

DAY = timedelta(days=1)
HOLE_DAYS, HOLE_PAPERS = 45, 30
USUAL_DAYS = 60
# A few misdated papers, up to this share of those that were due, do not fill a hole.
STRAY_SHARE = 0.03
FIRST_SILENCE_DAYS = 7
# A date that spans more days than this is as coarse as a year. A shorter span is taken for a month.
LONGEST_MONTHS = 124
NEARBY_YEARS = 5


@dataclass(frozen=True)
class Hole:
    first: date
    last: date

    def __str__(self) -> str:
        return f"from {self.first} to {self.last}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def borders(self, year: int) -> bool:
        return (self.first - DAY).year <= year <= (self.last + DAY).year

    def spoils(self, after: date, through: date) -> bool:
        """A window that only touches its edge is whole."""
        return (min(self.last, through) - max(self.first - DAY, after)).days >= HOLE_DAYS


def find_holes(days: np.ndarray, counts: np.ndarray, through: date | None = None) -> list[Hole]:
    """From each publishing day's number of papers. A silence after the last one counts if it ends by `through`."""
    silences = find_silences(days, counts, through)
    years = days.astype("datetime64[Y]").astype(int) + 1970
    active = [year for year in np.unique(years).tolist() if counts[years == year].sum() >= HOLE_PAPERS]
    return [silence for silence in silences if not recurs(silence, silences, active)]


def recurs(silence: Hole, silences: list[Hole], years: list[int]) -> bool:
    """Whether most nearby years have one that is about as long, as between conferences that each last for weeks."""
    others = [other for other in silences if other != silence]
    nearby = sorted(years, key=lambda year: abs(year - silence.first.year))[:NEARBY_YEARS]
    if min(len(others), len(nearby)) < 2:
        return False
    usual = median_low(max((other.days for other in others if other.borders(year)), default=0) for year in nearby)
    return silence.days < min(2.5 * usual, usual + 300)


def find_silences(days: np.ndarray, counts: np.ndarray, through: date | None) -> list[Hole]:
    if through and len(days) and np.datetime64(through) > days[-1]:
        days, counts = np.append(days, np.datetime64(through + DAY)), np.append(counts, 0)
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
            holes.append(Hole(days[start].item() + DAY, days[end].item() - DAY))
    return holes


def shortest_hole(gaps: np.ndarray) -> float:
    """A field that publishes in bursts, as conferences do, is silent for months with nothing missing."""
    # The gap in which a typical day falls, among those that recur: the two longest may be holes themselves.
    recurring = np.minimum(gaps, np.sort(gaps)[-3:][0])
    usual = float(np.median(np.repeat(recurring, recurring)))
    return max(HOLE_DAYS, min(6 * usual, usual + 300))


def papers_per_span(history: pl.DataFrame) -> pl.DataFrame:
    spans = history.group_by(first_possible_day(), "published").agg(papers=pl.col("paper_id").n_unique().cast(pl.Int64))
    return spans.sort("published", "published_from")


def telling_spans(spans: pl.DataFrame) -> pl.DataFrame:
    """With each year's `grain`: the finest of day (0), month (1) and year (2) to which half its papers are dated.

    Coarser dates are left out. A few papers of "2021" do not show that all of 2021 is there.
    """
    length, year = (pl.col("published") - pl.col("published_from")).dt.total_days(), pl.col("published").dt.year()
    own, papers = (length > 0).cast(pl.Int64) + (length > LONGEST_MONTHS), pl.col("papers")
    grain = pl.sum_horizontal((2 * papers.filter(own > fine).sum() > papers.sum()).over(year) for fine in (0, 1))
    return spans.with_columns(grain=grain).filter(own <= pl.col("grain"))


def spread_over_days(spans: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each publishing day and its number of papers, with those of a span at even steps across it."""
    rows = telling_spans(spans).select("published_from", "published", "papers").cast(pl.Int64)
    exact = rows.filter(published_from=pl.col("published"))
    wide = rows.remove(published_from=pl.col("published")).rows()
    spread = np.concatenate([[], *(np.linspace(last, first, papers).round() for first, last, papers in wide)])
    singles = pl.DataFrame({"published": spread.astype(int), "papers": np.ones(len(spread), int)})
    days = pl.concat([exact["published", "papers"], singles]).group_by("published").sum().sort("published")
    return days["published"].to_numpy().astype("datetime64[D]"), days["papers"].to_numpy()


def papers_per_day(history: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return spread_over_days(papers_per_span(history))
