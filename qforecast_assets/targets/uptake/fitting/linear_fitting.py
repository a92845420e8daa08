"""Fitting recipes to one training set. Recipes that share a part share its fit."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import ThreadpoolController

from qforecast_assets.common.estimates import auc
from qforecast_assets.forecasting.predictions.model import commonest_sources
from qforecast_assets.study.storage.feature_columns import SEALED_FEATURES
from qforecast_assets.targets.uptake.fitting.linear import (
    TERMS,
    Linear,
    dense_design,
    has_known_source,
    question_words,
)
from qforecast_assets.targets.uptake.fitting.recipes import Average, Calibrated, Logistic, Rate, Recipe

SINGLE_CUTOFF_C = 10
THREADS = ThreadpoolController()


class Trainer:
    """A fit is one vector: weights on the centred dense terms, then on the words, then the intercept."""

    def __init__(self, rows: pl.DataFrame, use_source: bool = True) -> None:
        self.rows, self.y = rows, rows["addressed"].to_numpy()
        self.sources = commonest_sources(rows) if use_source else []
        dimensions, words = len(rows["embedding"][0] or b"") // 4, question_words(rows)
        added = sorted(set(rows.select(pl.col(pl.Float64)).columns) - set(SEALED_FEATURES))
        features = [*SEALED_FEATURES, *added]
        matrix = dense_design(rows, features, self.sources, dimensions)
        means = np.nansum(matrix, axis=0) / np.maximum((~np.isnan(matrix)).sum(axis=0), 1)
        self.x, self.words = np.nan_to_num(matrix - means), words.matrix
        groups = {"feature": features, "source": self.sources, "embedding": [""] * dimensions}
        groups |= {"word": words.vocabulary.to_list(), "intercept": [""]}
        self.kinds = np.array([kind for kind, names in groups.items() for _ in names])
        self.names = np.array([name for names in groups.values() for name in names], object)
        self.means = np.concatenate([means, self.words.mean(axis=0), [0]])
        self._fits: dict[tuple[Recipe, int | None], np.ndarray] = {}

    def linear(self, recipe: Recipe) -> Linear:
        # One thread is faster at this size, and gives the same bits on any number of cores.
        with THREADS.limit(limits=1):
            terms = pl.DataFrame([self.kinds, self.names.tolist(), self.fit(recipe), self.means], TERMS, orient="col")
        in_use = (pl.col("weight") != 0).any().over("kind") | ~pl.col("kind").is_in(["embedding", "word"])
        return Linear(terms.filter(in_use))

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
        for fold, (_, held_out) in enumerate(StratifiedKFold(5, shuffle=True, random_state=0).split(self.x, self.y)):
            folds[held_out] = fold
        return folds

    def log_odds(self, weights: np.ndarray) -> np.ndarray:
        words = self.kinds == "word"
        from_words = self.words @ weights[words] - self.means[words] @ weights[words]
        return np.asarray(self.x @ weights[: self.x.shape[1]] + from_words + weights[-1])

    def out_of_fold(self, recipe: Recipe) -> np.ndarray:
        log_odds = np.zeros(len(self.y))
        for fold in range(self.folds.max() + 1):
            log_odds[self.folds == fold] = self.log_odds(self.fit(recipe, fold))[self.folds == fold]
        return log_odds

    def fit(self, recipe: Recipe, held_out: int | None = None) -> np.ndarray:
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
                platt = LogisticRegression(alpha=0.01).fit(self.out_of_fold(recipe.inner)[rows, None], self.y[rows])
                weights = self.fit(recipe.inner, held_out) * platt.coef_[0, 0]
                weights[-1] += platt.intercept_[0]
                return np.asarray(weights)

    def best_c(self, recipe: Logistic) -> float:
        if self.by_cutoff is None:
            return SINGLE_CUTOFF_C

        def total_auc(c: float) -> float:
            log_odds, folds = self.out_of_fold(replace(recipe, c=(c,))), self.folds
            return float(np.nansum([auc(self.y[folds == fold], log_odds[folds == fold]) for fold in set(folds)]))

        return max(recipe.c, key=total_auc)

    def rates(self, recipe: Rate, rows: np.ndarray) -> np.ndarray:
        def log_odds(among: np.ndarray) -> float:
            margin = 0.5 / (among.sum() + 1)
            return float(logit(np.clip(self.y[among].mean(), margin, 1 - margin)))

        weights, overall = np.zeros(len(self.kinds)), log_odds(rows)
        if recipe.by_source:
            per_source = [log_odds(rows & has_known_source(self.rows, [source])) for source in self.sources]
            weights[self.kinds == "source"] = np.array(per_source) - overall
        weights[-1] = overall + weights @ self.means
        return weights

    def logistic(self, recipe: Logistic, rows: np.ndarray) -> np.ndarray:
        dense, spread = slice(self.x.shape[1]), self.x[rows].std(axis=0)
        chosen = (self.kinds[dense] == "feature") & np.isin(self.names[dense], recipe.features)
        # Under one ridge penalty, a column's scale is its weight's prior standard deviation.
        scales = np.zeros(len(self.kinds))
        if recipe.source:
            scales[self.kinds == "source"] = 1
        if recipe.embedding:
            scales[self.kinds == "embedding"] = 1
        scales[dense] = np.where(chosen, 1 / np.maximum(spread, 1e-9), scales[dense])
        scales[dense][spread <= 1e-9] = 0
        scales[self.kinds == "word"] = recipe.words
        if not scales.any():
            return self.rates(Rate(by_source=False), rows)
        x = (self.x[rows] * scales[dense])[:, scales[dense] > 0]
        x = sparse.hstack([sparse.csr_array(x), self.words[rows] * recipe.words], format="csr") if recipe.words else x
        model = LogisticRegression(alpha=1 / recipe.c[0], max_iter=2000).fit(x, self.y[rows])
        weights, words = np.zeros(len(self.kinds)), self.kinds == "word"
        weights[scales > 0] = model.coef_[0] * scales[scales > 0]
        weights[-1] = model.intercept_[0] + weights[words] @ self.means[words]
        return weights
