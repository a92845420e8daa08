"""A user's unfitted scikit-learn classifier, as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from qforecast_assets.forecasting.predictions.model import MAX_SOURCES, Forecaster, Model, Training
from qforecast_assets.literature.embeddings.embedder import as_matrix
from qforecast_assets.study.ledger.entries import PluginRecord
from qforecast_assets.study.plugins.plugin import Plugin


@dataclass(frozen=True)
class Classifier:
    """An unfitted classifier, with the columns that it is to be given: features, `question`, `source`, `embedding`."""

    estimator: Any
    columns: Sequence[str]


def load_classifier(plugin: Plugin) -> tuple[Any, list[str] | None]:
    """The estimator, and its columns if it names them."""
    given = plugin.loaded
    estimator, columns = (given.estimator, list(given.columns)) if isinstance(given, Classifier) else (given, None)
    if isinstance(estimator, type) or not hasattr(estimator, "predict_proba"):
        raise plugin.fail("is not a classifier with `predict_proba`, such as RandomForestClassifier().")
    return estimator, columns


@dataclass(frozen=True)
class PluginModel(Model):
    plugin: Plugin
    classifier: Classifier
    # The column of the training rows that it is to learn.
    label: str

    @property
    def inputs(self) -> set[str]:
        return set(self.classifier.columns)

    @property
    def record(self) -> PluginRecord:
        return self.plugin.record.model_copy(update={"inputs": list(self.classifier.columns)})

    def fit(self, training: Training) -> Forecaster:
        return FittedPlugin(self.plugin, self.classifier, training, self.label)


class FittedPlugin(Forecaster):
    def __init__(self, plugin: Plugin, classifier: Classifier, training: Training, label: str) -> None:
        from sklearn.base import clone

        self.plugin, self.columns, self.training = plugin, classifier.columns, training.rows
        # One thread and a seed give the same bits on every run.
        with plugin.running(), threadpool_limits(1):
            self.estimator = clone(classifier.estimator)
            unseeded = [
                n for n, value in self.estimator.get_params().items() if n.endswith("random_state") and value is None
            ]
            if unseeded:
                self.estimator.set_params(**dict.fromkeys(unseeded, training.seed))
            self.estimator.fit(self.design(training.rows), training.rows[label].cast(pl.Int64).to_numpy())

    def design(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A missing number is the training mean. The source and the embedding become a column for each value."""
        columns = []
        for name in self.columns:
            if name == "question":
                columns.append(rows[name])
            elif name == "source":
                sources = self.training[name].drop_nulls().value_counts().sort("count", name, descending=True)[name]
                columns += [
                    rows[name].eq_missing(s).cast(pl.Float64).alias(f"source_{s}")
                    for s in sources.head(MAX_SOURCES).sort()
                ]
            elif name == "embedding":
                vectors = as_matrix(rows[name].to_list())
                columns += [pl.Series(f"embedding_{index}", values) for index, values in enumerate(vectors.T)]
            else:
                columns.append(rows[name].fill_null(self.training[name].mean() or 0.0))
        return pl.DataFrame(columns)

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        with self.plugin.running(), threadpool_limits(1):
            found = np.asarray(self.estimator.predict_proba(self.design(rows)), float)[:, 1]
        if found.shape != (len(rows),) or not ((found >= 0) & (found <= 1)).all():
            raise self.plugin.fail("did not give one probability between 0 and 1 for each question.")
        return found.round(6)
