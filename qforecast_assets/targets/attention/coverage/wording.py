"""A change in coverage, in words."""

import polars as pl

from qforecast_assets.targets.attention.coverage.jumps import Jump
from qforecast_assets.targets.attention.coverage.uneven_venues import (
    GAINS_ABSTRACTS,
    JOINS,
    LEAVES,
    LOSES_ABSTRACTS,
    Step,
)

STEPS = {
    JOINS: "joins the corpus in {year}",
    LEAVES: "leaves the corpus in {year}",
    GAINS_ABSTRACTS: "lacks many of its abstracts before {year}",
    LOSES_ABSTRACTS: "lacks many of its abstracts from {year}",
}
VENUES_NAMED, LONGEST_NAME = 3, 80


def step_cause(step: Step, name: str, published: pl.Series) -> str:
    first = min(published.filter(published >= step.day)) if step.change == JOINS else step.day
    venue = f"“{name[:LONGEST_NAME]}”" if name else "A source that names no venue"
    return f"{venue} {STEPS[step.change].format(year=first.year)} ({step.papers:,} papers a year)."


def jump_cause(jump: Jump) -> str:
    size = f"The corpus {jump.change} from {jump.before:,} to {jump.after:,} papers a year in {jump.day.year}"
    if jump.lacking:
        return f"{size}, as records without an abstract go from {jump.lacking[0]:.0%} to {jump.lacking[1]:.0%}."
    return f"{size}, which looks like a change in what it covers."


def summary(rows: pl.DataFrame) -> list[str]:
    """A few sentences for all the changes of a span, with what was done about them."""
    steps = rows.drop_nulls("series").sort("papers", "series", descending=[True, False])["cause"]
    lines = []
    if len(steps):
        more = len(steps) - VENUES_NAMED
        others = [f"The view `coverage` lists {more} more."] if more > 0 else []
        venues = "One venue is" if len(steps) == 1 else f"{len(steps)} venues are"
        lines.append(" ".join([f"{venues} left out of the count of attention.", *steps.head(VENUES_NAMED), *others]))
    jumps = rows.filter(pl.col("series").is_null())["cause"]
    return lines + [f"{cause} Items whose share moved with it are withheld." for cause in jumps]
