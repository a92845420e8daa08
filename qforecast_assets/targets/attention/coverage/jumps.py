"""Sudden changes in the size of the whole corpus, and the items whose shares jump with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.dates import add_years
from qforecast_assets.targets.attention.coverage.timeline import (
    YEAR,
    Timeline,
    sharpest_turns,
    years_before,
    years_from,
)

JUMPS, DROPS = "jumps", "drops"
# How far a year's growth must pass that of the years before it, as a factor and in standard errors.
JUMP, SURE = 1.3, 4
FEWEST_PAPERS = 50
# The share of records that have an abstract has moved by this much.
ABSTRACTS_MOVE = 0.1
# An item is touched if its share moves by this factor, and chance would do that less often than this.
TOUCHED, CHANCE = 2, 0.005


@dataclass(frozen=True)
class Jump:
    change: str
    day: date
    # Papers in the year before the day, and in the year from it.
    before: int
    after: int
    # The share of the records that lack an abstract on each side, if that is what changed.
    lacking: tuple[float, float] | None


def find_jumps(papers: pl.DataFrame, bare: pl.DataFrame, timeline: Timeline) -> Iterator[Jump]:
    counts, bare_counts = timeline.count(papers), timeline.count(bare)
    for quarter, way in sharpest_turns(counts):
        before, after = years_before(counts, quarter), years_from(counts, quarter)
        if min(before[0], after[0]) < FEWEST_PAPERS:
            continue
        missing = years_before(bare_counts, quarter)[0], years_from(bare_counts, quarter)[0]
        then, now = missing[0] / (missing[0] + before[0]), missing[1] / (missing[1] + after[0])
        error = np.sqrt(1 / before[0] + 1 / after[0])
        by_abstracts = way * (then - now) >= max(ABSTRACTS_MOVE, SURE * error / 2)
        is_sudden = len(before) > 1 and surprise(before, after, way) >= max(np.log(JUMP), SURE * error)
        if by_abstracts or (is_sudden and shows_all_year(counts, quarter, way)):
            day, lacking = timeline.first_day(quarter), (then, now) if by_abstracts else None
            yield Jump(JUMPS if way > 0 else DROPS, day, int(before[0]), int(after[0]), lacking)


def surprise(before: np.ndarray, after: np.ndarray, way: int) -> float:
    """How far two years pass every year before them, beyond the pace of those: a field may grow fast, or by turns."""
    earlier, later = way * np.log(before + 1), way * np.log(after[:2] + 1)
    pace = max(0, *(earlier[:-1] - earlier[1:]))
    return float(later.min() - earlier.max() - pace)


def shows_all_year(counts: np.ndarray, quarter: int, way: int) -> bool:
    """In every season, so that it is no conference that has moved from one year into the next."""
    thin, full = (counts[quarter - YEAR : quarter], counts[quarter : quarter + YEAR])[::way]
    return bool((full >= np.sqrt(JUMP) * thin).all())


def moved_with(day: date, matches: sparse.csr_array, published: pl.Series) -> np.ndarray:
    """Whether each item's share of the year from a day is far from its share of the year before."""
    # It is slow to load, and most corpora have no jump.
    from scipy import stats

    years = [(add_years(day, -1), day), (day, add_years(day, 1))]
    in_year = [published.is_between(first, end, closed="left").to_numpy() for first, end in years]
    thin, full = sorted(in_year, key=np.count_nonzero)
    if not thin.any():
        return np.zeros(matches.shape[0], bool)
    few, many = (np.rint(matches @ papers.astype(float)).astype(int) for papers in (thin, full))
    # Papers that come in can only dilute the other items, and all alike, so only the fuller side is tested.
    chance = stats.hypergeom.sf(many - 1, thin.sum() + full.sum(), few + many, full.sum())
    return np.asarray((many / full.sum() >= TOUCHED * few / thin.sum()) & (chance < CHANCE))
