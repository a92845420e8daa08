"""A recipe as a model."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.predictions.model import Forecaster, Model, Training
from qforecast_assets.targets.uptake.fitting.linear import Linear, has_known_source
from qforecast_assets.targets.uptake.fitting.reasons import reasons_for
from qforecast_assets.targets.uptake.fitting.recipes import Recipe, inputs_of


@dataclass(frozen=True)
class LinearModel(Model):
    recipe: Recipe

    @property
    def inputs(self) -> set[str]:
        return inputs_of(self.recipe)

    def fit(self, training: Training) -> Forecaster:
        return LinearForecaster(self.recipe, training)


class LinearForecaster(Forecaster):
    """A question whose source the training set does not have is scored without any source term."""

    def __init__(self, recipe: Recipe, training: Training) -> None:
        self.recipe, self.training = recipe, training
        self.fitted = cache(self.fit)

    def fit(self, use_source: bool) -> Linear:
        def compute() -> list[pl.DataFrame]:
            # scikit-learn is slow to load, and a fit that was kept does not need it.
            from qforecast_assets.targets.uptake.fitting.linear_fitting import Trainer

            shared, key = self.training.shared, (Trainer, use_source)
            if key not in shared:
                shared[key] = Trainer(self.training.rows, use_source)
            return [shared[key].linear(self.recipe).terms]

        return Linear(self.training.keep(f"model-{digest_of([repr(self.recipe), use_source])[:12]}", compute)[0])

    def split(self, rows: pl.DataFrame) -> list[tuple[Linear, np.ndarray]]:
        known = has_known_source(rows, self.fitted(True).names("source").to_list())
        groups = {True: np.flatnonzero(known), False: np.flatnonzero(~known)}
        return [(self.fitted(use_source), positions) for use_source, positions in groups.items() if len(positions)]

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        result = np.full(len(rows), np.nan)
        for model, positions in self.split(rows):
            result[positions] = model.probability(rows[positions])
        return result.round(6)

    def reasons(self, rows: pl.DataFrame) -> pl.Series:
        found: dict[int, list[str]] = {}
        for model, positions in self.split(rows):
            found |= zip(positions.tolist(), reasons_for(model, rows[positions]), strict=True)
        return pl.Series("reasons", [found[row] for row in range(len(rows))], pl.List(pl.String))
