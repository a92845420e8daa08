"""The themes and the map that go with the report's leading census."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from qforecast_assets.reporting.attention.listing import field_map
from qforecast_assets.reporting.attention.selection import Selection
from qforecast_assets.reporting.attention.variety import leading, leading_themes
from qforecast_assets.reporting.report.cohorts import Listing
from qforecast_assets.reporting.report.opening import LEADING, Opening
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.ledger.instrument import ATTENTION

# How many of each kind stand for an area on the map.
ON_THE_MAP = {"emerging": 3, "fading": 2}


@dataclass(frozen=True)
class Themes:
    listing: Listing
    # The emerging ones and the fading ones, each with its `total`, its leading `rows`, and any `why_empty`.
    lists: dict[str, dict[str, Any]]
    areas: list[dict[str, Any]]


def themes_beside(opening: Opening, listings: Sequence[Listing]) -> Themes | None:
    cohort = opening.listing.cohort
    listing = next((one for one in listings if one.cohort == Cohort(cohort.cutoff, THEMES)), None)
    if cohort.question_set != CENSUS or not opening.has_outlooks or not listing:
        return None
    if ATTENTION not in listing.tracks or listing.rows.is_empty():
        return None
    rows = listing.rows.with_columns(probability="rise")
    views = {name: Selection(rows, "theme").view(name) for name in ON_THE_MAP}
    lists = {
        name: {
            "total": len(view.rows),
            "rows": leading_themes(view.rows, LEADING).to_dicts(),
            "why_empty": view.why_empty,
        }
        for name, view in views.items()
    }
    areas = [
        area | {name: picked(views[name].rows.filter(area=area["area"]), count) for name, count in ON_THE_MAP.items()}
        for area in field_map(opening.listing.rows, rows).to_dicts()
    ]
    return Themes(listing, lists, areas)


def picked(themes: pl.DataFrame, count: int) -> list[dict[str, Any]]:
    return leading(themes, count).to_dicts()
