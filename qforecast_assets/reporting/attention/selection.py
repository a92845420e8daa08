"""Part of a list of problems or themes. When it is empty, it says which step left nothing."""

import logging
from dataclasses import dataclass
from typing import Self

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.questions.problems.identity import RECENT_YEARS
from qforecast_assets.reporting.attention.neglect import SHARED_GROUPS
from qforecast_assets.reporting.attention.paths import LIKELY, SUPERSEDED, counted

log = logging.getLogger("qforecast")
OUTLOOKS = ("rising", "unclear", "fading")
SHRUNK = 0.8


def view_of(rows: pl.DataFrame, view: str | None) -> pl.DataFrame:
    """In the list's order, but the most neglected problems and the themes that have lost most come first."""
    are_themes = "emerging" in rows.columns
    views = ("emerging", *OUTLOOKS) if are_themes else (*OUTLOOKS, "neglected", "recent")
    if view is None:
        return rows
    if view not in views:
        raise QforecastError(f"There is no outlook {view!r}. Choose from {', '.join(views)}.")
    if view == "neglected":
        return rows.filter("neglected").sort("neglect", descending=True, maintain_order=True)
    if view == "fading" and are_themes:
        # A small theme that had two good years is forecast to fade too, but no reader would call it a fading one.
        has_shrunk = (pl.col("share_now") < SHRUNK * pl.col("share_before")).fill_null(False)
        lost = (pl.col("share_before") - pl.col("share_now")).fill_null(0)
        return rows.filter("fading").sort(has_shrunk, lost, "rank", descending=True)
    return rows.filter(view) if view in ("emerging", "recent") else rows.filter(outlook=view)


@dataclass(frozen=True)
class Selection:
    rows: pl.DataFrame
    noun: str
    # What has narrowed it so far, such as " on 'dark matter'".
    scope: str = ""
    # Only if there are no rows.
    why_empty: str | None = None

    def __str__(self) -> str:
        return counted(len(self.rows), self.noun) + self.scope

    def frame(self) -> pl.DataFrame:
        """A frame has no room for the reason, so that goes to the log."""
        if self.why_empty:
            log.info(self.why_empty)
        return self.rows

    def keep(self, rows: pl.DataFrame, scope: str, otherwise: str) -> Self:
        why = None if len(rows) else self.why_empty or otherwise
        return type(self)(rows, self.noun, self.scope + scope, why)

    def narrowed(self, rows: pl.DataFrame, scope: str) -> Self:
        return self.keep(rows, scope, f"No {self.noun}{scope} was found among the {self}.")

    def view(self, name: str | None) -> Self:
        rows = view_of(self.rows, name)
        if name is None or len(rows) or self.why_empty:
            return self.keep(rows, "", "")
        return self.keep(rows, "", f"No {self.noun}{self.scope} is {name}. {why_none_is(name, self.rows)}")


def commonest(texts: pl.Series) -> str | None:
    return min(texts.drop_nulls().mode(), default=None)


def why_none_is(view: str, rows: pl.DataFrame) -> str:
    if rows["superseded"].any():
        return SUPERSEDED
    if view == "recent":
        return f"None that several groups raise has been raised unusually often in the last {RECENT_YEARS} years."
    if view == "neglected":
        if not (rows["groups"] >= SHARED_GROUPS).any():
            return "Neglect is measured among problems that several groups raise, and none of these is."
        return "None is raised by unusually many groups for the few papers that there are on it."
    forecast = rows["outlook"].count()
    if not forecast:
        example = "For example: " * (rows["withheld"].n_unique() > 1)
        has_grown = "None has clearly grown, and none" if view == "emerging" else "None"
        return f"{has_grown} has a forecast. {example}{commonest(rows['withheld'])}"
    unknown = f" There is no forecast for {len(rows) - forecast:,} of the {len(rows):,}." * (forecast < len(rows))
    if view == "unclear":
        return f"Each forecast is of a rise or a fade.{unknown}"
    if view == "emerging":
        return f"None has clearly grown and is expected to keep some of the gain.{unknown}"
    return f"None has a chance of {LIKELY:.0%} or more to {'rise' if view == 'rising' else 'fade'}.{unknown}"
