"""A fitted model, remembered so that a warm study scores without even loading scikit-learn."""

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.scratch import cached_frames
from qforecast_assets.forecasting.predictions.linear import Forecaster, Linear
from qforecast_assets.forecasting.predictions.recipes import MODELS
from qforecast_assets.study.folder import StudyFolder


def fitted(study: StudyFolder, model: str, training: pl.DataFrame) -> Forecaster:
    def fit() -> list[pl.DataFrame]:
        from qforecast_assets.forecasting.predictions.linear_fitting import Trainer

        trainer = Trainer(training)
        return [trainer.linear(MODELS[model]).terms, trainer.sourceless.linear(MODELS[model]).terms]

    inputs = [repr(MODELS[model]), sha256(training.hash_rows().to_numpy().tobytes())]
    return Forecaster(*map(Linear, cached_frames(study.root, f"model-{model}-{len(training)}", inputs, fit)))
