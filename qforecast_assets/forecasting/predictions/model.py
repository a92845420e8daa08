"""What a model is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import polars as pl

from qforecast_assets.common.registry import Registry
from qforecast_assets.common.scratch import Keep, compute_now
from qforecast_assets.forecasting.features.feature import FEATURES
from qforecast_assets.forecasting.features.featurise import giving
from qforecast_assets.study.settings import BASELINES, PERSISTENCE_V2

# The years of the published study's training cutoffs.
TRAINING_YEARS = (2012, 2014, 2016, 2018, 2020)
# The commonest get a term of their own.
MAX_SOURCES = 50


@dataclass
class Training:
    """One training set: each question's text, source, features and `addressed`."""

    rows: pl.DataFrame
    seed: int = 0
    # May keep a named fit for as long as the rows stay the same.
    keep: Keep = compute_now
    # Models that have a part in common leave its fit here.
    shared: dict[object, Any] = field(default_factory=dict)


def commonest_sources(rows: pl.DataFrame) -> list[str]:
    by_size = rows["source"].drop_nulls().value_counts().sort("count", "source", descending=[True, False])
    return sorted(by_size["source"].head(MAX_SOURCES))


class Forecaster(Protocol):
    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        """For each row, whatever the others are."""

    def reasons(self, rows: pl.DataFrame) -> pl.Series:
        """A list of sentences for each row."""


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    # Tables list models by rank, and the highest is the headline.
    rank: int = 0
    # The years of the astro-ph cutoffs whose five-year outcomes its designers had seen.
    designed_on: tuple[int, ...] = ()

    @property
    @abstractmethod
    def inputs(self) -> set[str]:
        """The feature columns that it reads."""

    @abstractmethod
    def fit(self, training: Training) -> Forecaster: ...


MODELS = Registry[Model]("qforecast_assets.forecasting.predictions.models", "MODEL")


def is_pretrained(name: str) -> bool:
    """Whether it is a model of ours that needs the cross-encoder."""
    read = giving(FEATURES.all(), MODELS[name].inputs) if name in MODELS.names else {}
    return any(feature.needs_cross_encoder for feature in read.values())


def by_rank(names: Iterable[str]) -> list[str]:
    """Ours, and then any others by name."""
    return sorted(names, key=lambda name: (MODELS[name].rank if name in MODELS.names else math.inf, name))


def headline_model(names: Collection[str]) -> str:
    """The newest of ours or, if there is none but the baselines, someone else's."""
    ours = [name for name in names if name in MODELS.names and name not in (*BASELINES, PERSISTENCE_V2)]
    return by_rank(ours or names)[-1]
