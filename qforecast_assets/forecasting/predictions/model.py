"""What a model is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.common.scratch import Keep, compute_now

# The commonest get a term of their own.
MAX_SOURCES = 50


@dataclass
class Training:
    """One training set: each question's text, features and outcome."""

    rows: pl.DataFrame
    seed: int = 0
    # May keep a named fit for as long as the rows stay the same.
    keep: Keep = compute_now
    # Models that have a part in common leave its fit here.
    shared: dict[object, Any] = field(default_factory=dict)


def commonest_sources(rows: pl.DataFrame) -> list[str]:
    by_size = rows["source"].drop_nulls().value_counts().sort("count", "source", descending=[True, False])
    return sorted(by_size["source"].head(MAX_SOURCES))


class Forecaster(ABC):
    @abstractmethod
    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        """For each row, whatever the others are."""

    def forecast(self, rows: pl.DataFrame) -> pl.DataFrame:
        """What is sealed: the probability, and whatever else the model can say in the `predictions` table."""
        return pl.DataFrame({"probability": self.probability(rows)})

    def reasons(self, rows: pl.DataFrame) -> pl.Series:
        """A list of sentences for each row."""
        return pl.Series("reasons", [[]] * len(rows), pl.List(pl.String))


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    # Tables list models by rank, and the highest is the headline.
    rank: int = 0
    # The years of the cutoffs whose outcomes its designers had seen, in the field that its target was designed on.
    designed_on: tuple[int, ...] = ()

    @property
    @abstractmethod
    def inputs(self) -> set[str]:
        """The feature columns that it reads."""

    @abstractmethod
    def fit(self, training: Training) -> Forecaster: ...


@dataclass(frozen=True)
class PlainModel(Model):
    """One that is a function from the training set to a forecaster."""

    columns: Collection[str]
    fitting: Callable[[Training], Forecaster]

    @property
    def inputs(self) -> set[str]:
        return set(self.columns)

    def fit(self, training: Training) -> Forecaster:
        return self.fitting(training)
