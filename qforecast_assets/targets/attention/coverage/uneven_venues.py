"""Venues that the corpus holds for only a part of a span."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from qforecast_assets.literature.papers.dates import first_possible_day
from qforecast_assets.targets.attention.coverage.timeline import (
    YEAR,
    Timeline,
    sharpest_turns,
    years_before,
    years_from,
)

JOINS, LEAVES, GAINS_ABSTRACTS, LOSES_ABSTRACTS = "joins", "leaves", "gains abstracts", "loses abstracts"
# Papers a year. A large venue always matters, and one with fewer than the fewest never does.
LARGE, FEWEST = 100, 8
# Between them a journal matters by its share of the field, alone or with those that change in the same year.
SHARE_ALONE, SHARE_TOGETHER, FEWEST_TOGETHER = 0.01, 0.03, 3
# A step is from next to nothing, or else from one steady level to another.
FROM_NOTHING, BETWEEN_LEVELS = 10, 3
# A steady venue's thinnest year has this share of its fullest, give or take chance.
STEADY = 2 / 3
# One whose years go up and down by no more than this factor is irregular, and is not growing.
IRREGULAR = 3
# By this much more than in the other venues, the share of a venue's records that have an abstract has moved.
ABSTRACTS_MOVE = 0.25
MONTHS_OF_A_MEETING = 1.5


@dataclass(frozen=True)
class Step:
    series: str
    change: str
    day: date
    # In a year on its fuller side.
    papers: int
    share: float
    # Workshops and arXiv's categories come and go with the field's interests.
    is_journal: bool
    # On its fuller side it neither grows nor pauses, or else its missing abstracts account for the step.
    is_level: bool


def find_steps(papers: pl.DataFrame, bare: pl.DataFrame, timeline: Timeline) -> list[Step]:
    """Those that matter. Both frames have each row's `series`, and `bare` has the records without an abstract."""
    steps, shares = list(every_step(papers, bare, timeline)), defaultdict(list)
    for step in steps:
        if step.is_journal and step.is_level:
            shares[step.change, step.day.year].append(step.share)
    # An index takes in many small journals at once. Whatever else begins in such a year most likely came with them.
    waves = {key for key, each in shares.items() if len(each) >= FEWEST_TOGETHER and sum(each) >= SHARE_TOGETHER}

    def matters_alone(step: Step) -> bool:
        return step.is_level and (step.papers >= LARGE or (step.is_journal and step.share >= SHARE_ALONE))

    return [step for step in steps if matters_alone(step) or (step.change, step.day.year) in waves]


def every_step(papers: pl.DataFrame, bare: pl.DataFrame, timeline: Timeline) -> Iterator[Step]:
    field, field_bare = timeline.count(papers), timeline.count(bare)
    lacking = bare.partition_by("series", as_dict=True)
    # Twelve months lie in two calendar years at most.
    fullest = papers.group_by("series", pl.col("published").dt.year()).len().filter(pl.col("len") >= FEWEST / 2)
    sizeable = papers.join(fullest, on="series", how="semi").select("series", "is_category", "^published.*$")
    for key, own in sorted(sizeable.partition_by("series", as_dict=True).items()):
        counts, own_bare = timeline.count(own), timeline.count(lacking.get(key, bare.clear()))
        is_meeting = meets_once_a_year(own)
        for quarter, way in sharpest_turns(counts):
            (thin, full), rest = sides(counts, quarter, way), sides(field - counts, quarter, way)
            if full[0] < FEWEST or min(map(min, rest)) < FEWEST:
                continue
            moved = abstracts_gained((thin, full), sides(own_bare, quarter, way))
            if moved - abstracts_gained(rest, sides(field_bare - own_bare, quarter, way)) >= ABSTRACTS_MOVE:
                change, level = GAINS_ABSTRACTS if way > 0 else LOSES_ABSTRACTS, True
            elif is_step(thin, full, *rest) and is_no_pause(counts, quarter, way, is_meeting):
                change, level = JOINS if way > 0 else LEAVES, is_level(full, rest[1])
            else:
                continue
            share, is_journal = full[0] / (full[0] + rest[1][0]), not (is_meeting or own["is_category"].all())
            yield Step(key[0], change, timeline.first_day(quarter), int(full[0]), share, is_journal, level)


def sides(counts: np.ndarray, quarter: int, way: int) -> tuple[np.ndarray, np.ndarray]:
    """The years on the thin side of a turn, and those on the full side. The nearest come first."""
    before, after = years_before(counts, quarter), years_from(counts, quarter)
    return (before, after) if way > 0 else (after, before)


def abstracts_gained(held: tuple[np.ndarray, np.ndarray], bare: tuple[np.ndarray, np.ndarray]) -> float:
    thin, full = (lacking.sum() / max(lacking.sum() + some.sum(), 1) for some, lacking in zip(held, bare, strict=True))
    return float(thin - full)


def is_step(thin: np.ndarray, full: np.ndarray, rest_thin: np.ndarray, rest_full: np.ndarray) -> bool:
    """A venue that moves with all the others has not stepped."""
    least = BETWEEN_LEVELS if len(thin) > 1 and len(full) > 1 and is_steady(thin) else FROM_NOTHING
    others = max(rest_full[0] / rest_thin[0], 1)
    return bool(np.median(full) >= least * thin.max() * others)


def is_level(years: np.ndarray, rest: np.ndarray) -> bool:
    """In its number of papers or its share of them. A venue that grows with its subject is not."""
    return is_steady(years) or is_steady(years * rest.mean() / rest) or is_irregular(years)


def is_steady(years: np.ndarray) -> bool:
    return bool(years.min() + np.sqrt(years.max()) >= STEADY * years.max())


def is_irregular(years: np.ndarray) -> bool:
    """Also where the first year was a part of one, which papers that give only their year hide."""
    keeps_growing = (np.diff(years) > np.sqrt(years[:-1])).all()
    return bool(not keeps_growing and IRREGULAR * years.min() >= years.max())


def is_no_pause(counts: np.ndarray, quarter: int, way: int, is_meeting: bool) -> bool:
    """One year with papers beside one without may be a conference that meets every other year."""
    before, after = quarter // YEAR, (len(counts) - quarter) // YEAR
    if is_meeting:
        return before > 2 and after > (1 if way > 0 else 2)
    return before > 1 or (way > 0 and after > 1)


def meets_once_a_year(papers: pl.DataFrame) -> bool:
    """Its papers come in one month of a year. Dates without a month do not tell, nor does January, which pads them."""
    month = pl.col("published").dt.month()
    months = papers.filter(first_possible_day().dt.month() == month, month > 1)["published"].dt.truncate("1mo")
    return 2 * len(months) > len(papers) and months.n_unique() <= MONTHS_OF_A_MEETING * months.dt.year().n_unique()
