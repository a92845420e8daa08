"""A fitted model, remembered so that a warm study scores without even loading scikit-learn."""

import polars as pl

from qforecast_assets.predictions.linear import Forecaster, Linear
from qforecast_assets.predictions.models import MODELS
from qforecast_assets.storage.canonical import sha256
from qforecast_assets.storage.derived import remember
from qforecast_assets.study.folder import Study


def fitted(study: Study, model: str, training: pl.DataFrame) -> Forecaster:
    def fit() -> list[pl.DataFrame]:
        from qforecast_assets.predictions.training import Trainer

        trainer = Trainer(training)
        return [trainer.linear(MODELS[model]).terms, trainer.sourceless.linear(MODELS[model]).terms]

    inputs = [repr(MODELS[model]), sha256(training.hash_rows().to_numpy().tobytes())]
    return Forecaster(*map(Linear, remember(study.root, f"model-{model}-{len(training)}", inputs, fit)))
