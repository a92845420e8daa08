"""The same forecasts with lsa in place of a pretrained embedder, which may have read the future."""

from collections.abc import Callable, Sequence

import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.validity.rows import Row, auc_estimates, with_note
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.targets.uptake.models import MODELS


def refitted(
    rows: pl.DataFrame,
    training: pl.DataFrame,
    cohort: Cohort,
    models: Sequence[str],
    under_lsa: Callable[[Cohort], pl.DataFrame],
) -> pl.DataFrame:
    """Each model's scores, with the features that `under_lsa` gives in place of the sealed ones."""

    def swapped(part: pl.DataFrame, of: Cohort) -> pl.DataFrame:
        features = under_lsa(of)
        return part.drop(features.drop("question_id").columns).join(features, on="question_id", maintain_order="left")

    groups = training.group_by("train_cutoff", "train_set", maintain_order=True)
    known, rows = Training(pl.concat(swapped(part, Cohort(*key)) for key, part in groups)), swapped(rows, cohort)
    scores = {f"{name}_lsa": MODELS[name].fit(known).probability(rows) for name in models}
    return rows.select("question_id", cohort=pl.lit(str(cohort.cutoff)), **scores)


def compare_with_sealed(results: Results, scores: pl.DataFrame, models: Sequence[str]) -> list[Row]:
    table, found = results.table.join(scores, on=["cohort", "question_id"], maintain_order="left"), []
    for model in models:
        pair = table.select("cohort", "source", "addressed", "question", sealed=model, lsa=f"{model}_lsa")
        note = f"{results.instrument}; dev (computed after the labels, and not sealed)"
        for row in auc_estimates(pair.drop("sealed")):
            found.append(with_note(row, note) | {"model": model, "measure": "Embedder lsa"})
        for row in auc_estimates(pair, "sealed"):
            difference = {"model": model, "measure": "AUC, lsa less sealed", "metric": "difference"}
            found.append(with_note(row, note) | difference)
    return found
