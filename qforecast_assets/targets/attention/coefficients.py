"""Where the models of attention start from: coefficients that were fitted on other fields."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.forecasting.predictions.model import Model, Training
from qforecast_assets.targets.attention.regression import Regression

FILE = Path(__file__).parent / "coefficients.json"
# The set that was fitted on every field. Each other set is named after the field that it was fitted without.
EVERY_FIELD = "all"
# Related items repeat each other, and so do yearly cutoffs. So a study's own rows count as this many at most.
MOST_OWN_ROWS = 1_000
# How firmly each coefficient is held to its start.
OWN_STIFFNESS = 3_000


@cache
def fitted_sets() -> dict[str, dict[str, dict]]:
    return dict(json.loads(FILE.read_bytes()))


def set_name(field: str) -> str:
    """As a seal names it."""
    return f"{field if field == EVERY_FIELD else 'without ' + field} {sha256(FILE.read_bytes())[:16]}"


def with_own_rows(start: Regression, rows: pl.DataFrame) -> Regression:
    if rows.is_empty():
        return start
    # Sums then have the same last bits, however the rows came.
    rows = rows.sort("train_cutoff", "question_id")
    return start.adjusted(rows, np.full(len(rows), min(1, MOST_OWN_ROWS / len(rows))), OWN_STIFFNESS)


@dataclass(frozen=True)
class FromOtherFields(Model):
    """Adjusted by the study's own closed cutoffs, where it has any."""

    name: str
    # These move the spread of the forecast as well as its centre.
    spread_features: Collection[str]
    other_features: Collection[str]

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys([*self.spread_features, *self.other_features]))

    @property
    def inputs(self) -> set[str]:
        return {"horizon", *self.features}

    def fit(self, training: Training) -> Regression:
        sets = {set_name(field): models for field, models in fitted_sets().items()}
        start = sets[training.shared.get("prior", set_name(EVERY_FIELD))][self.name]
        return with_own_rows(Regression(**start), training.rows)
