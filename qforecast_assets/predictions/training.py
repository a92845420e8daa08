"""Fitting recipes to one training set. Recipes that share a part share its fit."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from qforecast_assets.metrics.estimates import auc
from qforecast_assets.predictions.linear import SOURCE_PREFIX, Forecaster, Linear, design, has_known_source
from qforecast_assets.predictions.models import Average, Calibrated, Logistic, Rate, Recipe

SINGLE_CUTOFF_C = 10
MAX_SOURCES = 50


class Trainer:
    def __init__(self, rows: pl.DataFrame, use_source: bool = True) -> None:
        self.rows = rows
        by_size = rows["source"].drop_nulls().value_counts().sort("count", "source", descending=[True, False])
        self.sources = sorted(by_size["source"].head(MAX_SOURCES)) if use_source else []
        self.terms, matrix = design(rows, self.sources, len(rows["embedding"][0] or b"") // 4)
        self.means = np.nansum(matrix, axis=0) / np.maximum((~np.isnan(matrix)).sum(axis=0), 1)
        self.x = np.hstack([np.nan_to_num(matrix - self.means), np.ones((len(rows), 1))])
        self.y = rows["addressed"].to_numpy()
        self._fits: dict[tuple[Recipe, int | None], np.ndarray] = {}

    def forecaster(self, recipe: Recipe, to_score: pl.DataFrame | None = None) -> Forecaster:
        needs_both = to_score is None or not has_known_source(to_score, self.sources).all()
        return Forecaster(self.linear(recipe), self.sourceless.linear(recipe) if needs_both else None)

    @cached_property
    def sourceless(self) -> "Trainer":
        return Trainer(self.rows, use_source=False)

    def linear(self, recipe: Recipe) -> Linear:
        # One thread is faster at this size, and gives the same bits on any number of cores.
        with threadpool_limits(1):
            weights = self.fit(recipe)
        return Linear(
            pl.DataFrame({"term": [*self.terms, "intercept"], "weight": weights, "mean": [*self.means, 0.0]})
        )

    @cached_property
    def by_cutoff(self) -> np.ndarray | None:
        """A fold for each cutoff, if each leaves both outcomes to train on."""
        folds = np.unique(self.rows["train_cutoff"].to_numpy(), return_inverse=True)[1]
        return folds if all(len(set(self.y[folds != fold])) == 2 for fold in set(folds)) else None

    @cached_property
    def folds(self) -> np.ndarray:
        if self.by_cutoff is not None:
            return self.by_cutoff
        folds = np.zeros(len(self.y), int)
        for fold, (_, held_out) in enumerate(
            StratifiedKFold(5, shuffle=True, random_state=0).split(self.x, self.y)
        ):
            folds[held_out] = fold
        return folds

    def out_of_fold(self, recipe: Recipe) -> np.ndarray:
        log_odds = np.zeros(len(self.y))
        for fold in range(self.folds.max() + 1):
            log_odds[self.folds == fold] = self.x[self.folds == fold] @ self.fit(recipe, fold)
        return log_odds

    def fit(self, recipe: Recipe, held_out: int | None = None) -> np.ndarray:
        """Weights over all terms, and last the intercept."""
        if (recipe, held_out) not in self._fits:
            self._fits[recipe, held_out] = self._fit(recipe, held_out)
        return self._fits[recipe, held_out]

    def _fit(self, recipe: Recipe, held_out: int | None) -> np.ndarray:
        rows = np.ones(len(self.y), bool) if held_out is None else self.folds != held_out
        match recipe:
            case Rate():
                return self.rates(recipe, rows)
            case Logistic(c=(_,)):
                return self.logistic(recipe, rows)
            case Logistic():
                return self.fit(replace(recipe, c=(self.best_c(recipe),)), held_out)
            case Average():
                return np.mean([self.fit(part, held_out) for part in recipe.parts], axis=0)
            case Calibrated():
                platt = LogisticRegression(C=100).fit(
                    self.out_of_fold(recipe.inner)[rows, None], self.y[rows]
                )
                weights = self.fit(recipe.inner, held_out) * platt.coef_[0, 0]
                weights[-1] += platt.intercept_[0]
                return np.asarray(weights)

    def best_c(self, recipe: Logistic) -> float:
        if self.by_cutoff is None:
            return SINGLE_CUTOFF_C

        def mean_auc(c: float) -> float:
            log_odds, folds = self.out_of_fold(replace(recipe, c=(c,))), self.folds
            return float(
                np.nansum([auc(self.y[folds == fold], log_odds[folds == fold]) for fold in set(folds)])
            )

        return max(recipe.c, key=mean_auc)

    def rates(self, recipe: Rate, rows: np.ndarray) -> np.ndarray:
        def log_odds(among: np.ndarray) -> float:
            margin = 0.5 / (among.sum() + 1)
            return float(logit(np.clip(self.y[among].mean(), margin, 1 - margin)))

        weights, overall = np.zeros(self.x.shape[1]), log_odds(rows)
        for source in self.sources if recipe.by_source else []:
            among = rows & has_known_source(self.rows, [source])
            weights[self.terms.index(SOURCE_PREFIX + source)] = log_odds(among) - overall
        weights[-1] = overall + weights[:-1] @ self.means
        return weights

    def logistic(self, recipe: Logistic, rows: np.ndarray) -> np.ndarray:
        terms = np.array([*self.terms, "intercept"])
        standardised = np.isin(terms, recipe.features)
        as_they_are = (terms == "embedding") & recipe.embedding
        as_they_are |= np.char.startswith(terms, SOURCE_PREFIX) & recipe.source
        spread = self.x[rows].std(axis=0)
        used = (standardised | as_they_are) & (spread > 1e-9)
        if not used.any():
            return self.rates(Rate(by_source=False), rows)
        scale = np.where(standardised, spread, 1)[used]
        model = LogisticRegression(C=recipe.c[0], max_iter=2000).fit(
            self.x[np.ix_(rows, used)] / scale, self.y[rows]
        )
        weights = np.zeros(len(terms))
        weights[used], weights[-1] = model.coef_[0] / scale, model.intercept_[0]
        return weights
