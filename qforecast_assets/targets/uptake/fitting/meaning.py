"""v5 and v6: a ridge logistic regression on a question's subject, with no weight on any word."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from scipy.special import expit, logit

from qforecast_assets.forecasting.predictions.model import Forecaster, Model, Training, commonest_sources
from qforecast_assets.literature.embeddings.embedder import as_matrix
from qforecast_assets.study.storage.feature_columns import CLOSENESS, SUBJECT, over_field
from qforecast_assets.targets.uptake.fitting.linear import has_known_source
from qforecast_assets.targets.uptake.fitting.meaning_reasons import reasons_from

# Prior standard deviations. Breadth and source have 1.
CLOSENESS_SCALE, REMAINDER_SCALE = 0.5, 1.5
# No measure counts for more than this many standard deviations.
MOST_DEVIATIONS = 2
# A short question in its author's own words is far from the papers as often by its wording as by its meaning.
OWN_WORDS_DISCOUNT = 0.85
SUREST = 0.98


def remainders(rows: pl.DataFrame) -> np.ndarray:
    return as_matrix(rows["subject_remainder"].to_list()).astype(float)


def design(rows: pl.DataFrame, known: pl.DataFrame, sources: Sequence[str]) -> dict[str, np.ndarray]:
    """Each part's columns, measured from the average of the `known` questions."""
    usual = known[list(CLOSENESS)].to_numpy()
    deviations = (rows[list(CLOSENESS)].to_numpy() - usual.mean(axis=0)) / np.maximum(usual.std(axis=0), 1e-9)
    breadth = rows["subject_breadth"].to_numpy()[:, None]
    # The three count alike. Given a weight each, coverage takes it all, and it fails on quoted sentences.
    closeness = MOST_DEVIATIONS * np.tanh(deviations / MOST_DEVIATIONS).sum(axis=1, keepdims=True)
    trust = 1 if sources else 1 - OWN_WORDS_DISCOUNT * np.nan_to_num(breadth)

    def hot(table: pl.DataFrame) -> np.ndarray:
        return table["source"].to_numpy()[:, None] == np.array(sources, object)

    # A statement has no breadth of its own, and is given its source's.
    usual_breadth = np.array(known["subject_breadth"].mean() or 0)
    means = dict(known.group_by("source").agg(pl.col("subject_breadth").mean()).drop_nulls().rows())
    by_source = np.array([means.get(source, usual_breadth) for source in sources]).reshape(-1, 1) - usual_breadth
    return {
        "closeness": CLOSENESS_SCALE * trust * closeness,
        "breadth": np.where(np.isnan(breadth), hot(rows) @ by_source, breadth - usual_breadth),
        "source": hot(rows) - hot(known).mean(axis=0),
        "remainder": REMAINDER_SCALE * trust * (remainders(rows) - remainders(known).mean(axis=0)),
    }


class MeaningForecaster(Forecaster):
    """A question whose source the training set does not have is scored by a fit without sources."""

    name = "v5"

    def __init__(self, training: Training) -> None:
        self.training, self.sources = training, tuple(commonest_sources(training.rows))
        self.weights = cache(self.fit)

    def fit(self, sources: tuple[str, ...]) -> np.ndarray:
        """The last is the intercept."""
        known = self.training.rows

        def compute() -> list[pl.DataFrame]:
            # scikit-learn is slow to load, and a fit that was kept does not need it.
            from sklearn.linear_model import LogisticRegression
            from threadpoolctl import threadpool_limits

            with threadpool_limits(1):
                x = np.hstack(list(design(known, known, sources).values()))
                model = LogisticRegression(max_iter=2000).fit(x, known["addressed"].to_numpy())
            return [pl.DataFrame({"weight": [*model.coef_[0], *model.intercept_]})]

        return self.training.keep(f"model-{self.name}-{len(sources)}", compute)[0]["weight"].to_numpy()

    def effects(self, rows: pl.DataFrame) -> pl.DataFrame:
        """What each part adds to each question's log-odds."""
        is_known, frames = has_known_source(rows, self.sources), []
        for sources, chosen in ((self.sources, is_known), ((), ~is_known)):
            if chosen.any():
                parts, weights = design(rows.filter(chosen), self.training.rows, sources), self.weights(sources)
                pieces = np.split(weights, np.cumsum([columns.shape[1] for columns in parts.values()]))
                effects = {name: (parts[name] * piece).sum(axis=1) for name, piece in zip(parts, pieces, strict=False)}
                frames.append(pl.DataFrame(effects | {"average": weights[-1], "row": np.flatnonzero(chosen)}))
        return pl.concat(frames).sort("row").drop("row")

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return np.asarray(expit(self.effects(rows).to_numpy().sum(axis=1)).clip(1 - SUREST, SUREST).round(6))

    def reasons(self, rows: pl.DataFrame) -> pl.Series:
        pairs = zip(self.effects(rows).to_dicts(), rows.drop("subject_remainder").to_dicts(), strict=True)
        return pl.Series("reasons", [reasons_from(*pair) for pair in pairs], pl.List(pl.String))


def as_subject(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col(over_field(name)).alias(name) for name in SUBJECT)


class FieldForecaster(MeaningForecaster):
    """The same fit, to the whole field's counterparts of those features, averaged with a baseline."""

    name = "v6"

    def __init__(self, baseline: Model, training: Training) -> None:
        super().__init__(replace(training, rows=as_subject(training.rows)))
        self.baseline = baseline.fit(training)

    def effects(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The baseline goes by the closest past paper, so what it says counts as closeness."""
        own = super().effects(rows)
        beyond_average = logit(self.baseline.probability(rows).clip(1 - SUREST, SUREST)) - own["average"].to_numpy()
        return own.with_columns(pl.exclude("average") / 2).with_columns(pl.col("closeness") + beyond_average / 2)

    def probability(self, rows: pl.DataFrame) -> np.ndarray:
        return super().probability(as_subject(rows))

    def reasons(self, rows: pl.DataFrame) -> pl.Series:
        return super().reasons(as_subject(rows))
