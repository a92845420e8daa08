"""The themes and the map that go with the report's leading census."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qforecast_assets.reporting.attention.listing import field_map
from qforecast_assets.reporting.attention.selection import view_of
from qforecast_assets.reporting.report.cohorts import Listing
from qforecast_assets.reporting.report.opening import LEADING, Opening
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort


@dataclass(frozen=True)
class Themes:
    listing: Listing
    # The emerging ones and the fading ones, each with its `total` and its first `rows`.
    lists: dict[str, dict[str, Any]]
    areas: list[dict[str, Any]]


def themes_beside(opening: Opening, listings: Sequence[Listing]) -> Themes | None:
    cohort = opening.listing.cohort
    listing = next((one for one in listings if one.cohort == Cohort(cohort.cutoff, THEMES)), None)
    if cohort.question_set != CENSUS or not opening.has_outlooks or not listing or "place" not in listing.rows.columns:
        return None
    rows = listing.rows.with_columns(probability="rise").sort("place")
    views = {name: view_of(rows, name) for name in ("emerging", "fading")}
    lists = {name: {"total": len(view), "rows": view.head(LEADING).to_dicts()} for name, view in views.items()}
    return Themes(listing, lists, field_map(opening.rows.sort("place"), rows).to_dicts()) if len(rows) else None
