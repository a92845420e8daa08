"""The same forecasts with lsa in place of a pretrained embedder, which may have read the future."""

from functools import cache

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import main_results
from qforecast_assets.evaluation.validity.other_labels import NO_RESULTS, Row, auc_estimates, not_run, with_note
from qforecast_assets.forecasting.features.featurise import FROM_EMBEDDER
from qforecast_assets.forecasting.predictions.recipes import MODELS, inputs_of
from qforecast_assets.forecasting.predictions.stage import forecast_inputs
from qforecast_assets.forecasting.training.stage import fresh_features
from qforecast_assets.literature.embeddings.space import lsa_space
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE


def lsa_check(study: StudyFolder) -> list[Row]:
    """Skill with lsa, the embedder that cannot have seen the future, and its paired difference from the sealed."""
    if study.settings.embedder == "lsa":
        return not_run("Not needed: the study's own embedder is lsa.")
    results = main_results(study)
    seals = [
        s
        for s in (results.seals if results else [])
        if s.trained_on != OUTSIDE and inputs_of(MODELS[str(s.model)]) & {*FROM_EMBEDDER}
    ]
    if not (results and seals):
        return not_run(NO_RESULTS)
    from qforecast_assets.forecasting.predictions.linear_fitting import Trainer

    try:
        space = lsa_space(study, study.first_day)
    except QforecastError as error:
        return not_run(str(error))

    @cache
    def features_of(cohort: Cohort) -> pl.DataFrame:
        return fresh_features(study, cohort, space, FROM_EMBEDDER).select("question_id", *FROM_EMBEDDER)

    def swapped(rows: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
        return rows.drop(FROM_EMBEDDER).join(features_of(cohort), on="question_id", maintain_order="left")

    frames = []
    for cohort, trained_on in sorted({(seal.cohort, seal.trained_on) for seal in seals}):
        rows, training = forecast_inputs(study, cohort, trained_on)
        groups = training.group_by("train_cutoff", "train_set", maintain_order=True)
        trainer, rows = (Trainer(pl.concat(swapped(part, Cohort(*key)) for key, part in groups)), swapped(rows, cohort))
        models = [str(seal.model) for seal in seals if seal.cohort == cohort]
        scores = {f"{name}_lsa": trainer.forecaster(MODELS[name], rows).probability(rows) for name in models}
        frames.append(rows.select("question_id", cohort=pl.lit(str(cohort.cutoff)), **scores))
    table = results.table.join(pl.concat(frames, how="diagonal"), on=["cohort", "question_id"], maintain_order="left")

    found: list[Row] = []
    for model in dict.fromkeys(str(seal.model) for seal in seals):
        pair = table.select("cohort", "source", "addressed", "question", sealed=model, lsa=f"{model}_lsa")
        note = f"{results.instrument}; dev (computed after the labels, and not sealed)"
        for row in auc_estimates(pair.drop("sealed")):
            found.append(with_note(row, note) | {"model": model, "measure": "Embedder lsa"})
        for row in auc_estimates(pair, "sealed"):
            difference = {"model": model, "measure": "AUC, lsa less sealed", "metric": "difference"}
            found.append(with_note(row, note) | difference)
    return found
