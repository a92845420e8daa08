"""Entering a cohort's forecasts in the ledger."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.predictions.plugin import PluginModel
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.embeddings.stage import fitted_parts, open_space
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.entries import PluginRecord
from qforecast_assets.study.plugins.plugin import Plugin
from qforecast_assets.study.rules import unsealed_models
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, PERSISTENCE_V2
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key
from qforecast_assets.study.verification import require_intact_seals
from qforecast_assets.targets.seal import make_seal
from qforecast_assets.targets.uptake.added_features import added_features, has_added_feature
from qforecast_assets.targets.uptake.models import by_rank, is_pretrained
from qforecast_assets.targets.uptake.predictions import forecast_inputs, open_model
from qforecast_assets.targets.uptake.training.stage import too_few, training_outcomes


def seal_cohort(study: StudyFolder, cohort: Cohort) -> None:
    """One seal for each model not sealed yet or, with nothing to train on, one for the questions alone."""
    instrument, space = training_instrument(study.settings), open_space(study)
    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.ledger.lock():
        models: Sequence[str | None] = by_rank(unsealed_models(study, cohort))
        if not models:
            return
        if study.ledger.seals(cohort):
            require_intact_seals(study, cohort, instrument, everything=True)
        require_current_work(study, cohort, instrument, space.name)
        rows, training = forecast_inputs(study, cohort, instrument)
        parts: list[tuple[tables.Table, Key]] = [
            *((table, [cohort.cutoff]) for table in (tables.CORPUS, tables.WINDOWS)),
            *((table, cohort.key) for table in (tables.QUESTIONS, tables.EVIDENCE, tables.FEATURE_TABLE)),
            (tables.TRAINING_ROWS, (*cohort.key, instrument)),
            *fitted_parts(space),
        ]
        digests, seals = digests_of(study, parts), []
        fixed_parts = space.description | {"local_judge": LocalJudge(LOCAL_V1).description}
        texts = study.store.read(tables.WINDOWS, [cohort.cutoff])["left_out", "undated"].row(0, named=True)
        cohorts = [cohort, *(Cohort(*key) for key in training["train_cutoff", "train_set"].unique().rows())]
        for name in [None] if rows.is_empty() or too_few(training) else models:
            added = added_features(study, open_model(study, name).inputs) if name else []
            require_current_features(study, cohorts, added)
            beside = digests_of(study, [(tables.ADDED_FEATURES, (*c.key, column)) for c in cohorts for column in added])
            seal = make_seal(study, cohort, name, instrument, digests | beside, fixed_parts | pretrained_parts(name))
            seals.append(seal.model_copy(update=texts | {"plugins": plugins_behind(study, cohort, name, added)}))
        study.ledger.append(seals)


def pretrained_parts(model: str | None) -> dict[str, str]:
    """What a model owes to training done elsewhere, beside the study's embedder (rule 1)."""
    parts = {"cross_encoder": cross_encoder.NAME} if model and is_pretrained(model) else {}
    if model == PERSISTENCE_V2:
        parts |= {"local_judge": LocalJudge(LOCAL_V2).description, "judge_embedder": MiniLM.name}
    return parts


def plugins_behind(
    study: StudyFolder, cohort: Cohort, name: str | None, features: Sequence[str]
) -> dict[str, PluginRecord]:
    """The user's code that went into a forecast, which must still be the code that was run."""
    settings, store = study.settings, study.store
    plugins = [study.plugin("features", feature) for feature in features if feature in settings.plugins.features]
    records = {plugin.label: plugin.record for plugin in plugins}
    if cohort.question_set in settings.plugins.questions:
        plugin = study.plugin("questions", cohort.question_set)
        records[plugin.label] = plugin.record
        if not store.is_frozen(tables.QUESTIONS, cohort.key):
            require_made_by(plugin, store.read(tables.QUESTIONS, cohort.key)["prompt_version"])
    if name and isinstance(model := open_model(study, name), PluginModel):
        records[model.plugin.label] = model.record
        key = *cohort.key, training_instrument(settings), name
        require_made_by(model.plugin, store.read(tables.PREDICTIONS, key)["made_by"])
    return records


def require_made_by(plugin: Plugin, definitions: pl.Series) -> None:
    if not definitions.eq_missing(plugin.record.definition).all():
        raise plugin.fail("has changed since it was run. Run the cutoff again from its corpus.")


def require_current_work(study: StudyFolder, cohort: Cohort, instrument: str, embedder: str) -> None:
    """The steps before a seal can be run one at a time, and the study may have changed between them."""
    store, key = study.store, (*cohort.key, instrument)
    current = store.read(tables.WINDOWS, [cohort.cutoff])["basis"][0] == study.basis
    current &= store.read(tables.EMBEDDINGS, [cohort.cutoff])["embedder"][0] == embedder
    if not store.is_frozen(tables.TRAINING_ROWS, key):
        outcomes = training_outcomes(study, cohort.cutoff)
        current &= store.read(tables.TRAINING_ROWS, key)[outcomes.columns].equals(outcomes)
    if not current:
        raise QforecastError(f"The study has changed since {cohort} was forecast. Run it again from its corpus.")


def require_current_features(study: StudyFolder, cohorts: Sequence[Cohort], columns: Sequence[str]) -> None:
    for cohort in cohorts:
        for column in columns:
            if not has_added_feature(study, cohort, column):
                raise QforecastError(f"The feature {column} has changed since it was used. Run the cutoff again.")
