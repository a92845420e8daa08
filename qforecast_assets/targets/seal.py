"""Entering a cohort's forecasts in the ledger."""

from collections.abc import Mapping
from datetime import date

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.forecasting.predictions.plugin import PluginModel
from qforecast_assets.forecasting.seal.standing import standing_at_sealing
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import PluginRecord, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.plugins.plugin import Plugin
from qforecast_assets.study.rules import would_be_embargoed
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.storage import tables
from qforecast_assets.study.verification import require_intact
from qforecast_assets.targets.models import open_unsealed, trainable, unsealed_models
from qforecast_assets.targets.predictions import record_predictions
from qforecast_assets.targets.target import TARGETS, Basis, Target


def forecast_and_seal(study: StudyFolder, target: Target, cutoff: date) -> None:
    """In one step and from one state of the corpus, so that no seal can mix two generations of work."""

    def pending() -> list[Cohort]:
        cohorts = target.cohorts(study, cutoff)
        return [c for c in cohorts if unsealed_models(study, target, c) and target.has_questions(study, c)]

    # The lock is not held while forecasting, since other cutoffs need it. Papers that came meanwhile start it again.
    while cohorts := pending():
        fetch_earlier_versions(study, *target.days_read(study, cutoff))
        batch = last_batch(study)
        record_predictions(study, target, cohorts)
        with study.lock("papers"):
            if last_batch(study) == batch:
                for cohort in cohorts:
                    seal_cohort(study, target, cohort)


def seal_cohort(study: StudyFolder, target: Target, cohort: Cohort) -> None:
    """One seal for each model not sealed yet or, with nothing to train on, one for the questions alone."""
    instrument = target.training_instrument(study.settings)
    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.ledger.lock():
        models = open_unsealed(study, target, cohort)
        if not models:
            return
        if study.ledger.seals(cohort, target.name):
            require_intact(study, study.ledger.seals(cohort, target.name), everything=True)
        basis, seals = target.basis(study, cohort), []
        digests = digests_of(study, [(tables.QUESTIONS, cohort.key), (tables.EVIDENCE, cohort.key), *basis.parts])
        for name, model in trainable(study, target, cohort, models).items() or [(None, None)]:
            own = target.model_basis(study, cohort, name, model.inputs) if name and model else Basis([])
            fixed_parts = {**basis.fixed_parts, **own.fixed_parts}
            seal = make_seal(study, cohort, name, instrument, digests | digests_of(study, own.parts), fixed_parts)
            seals.append(seal.model_copy(update={**basis.facts, "plugins": plugins_behind(study, seal, model)}))
        study.ledger.append(seals)


def plugins_behind(study: StudyFolder, seal: Seal, model: Model | None) -> dict[str, PluginRecord]:
    """The user's code that went into a forecast, which must still be the code that was run."""
    store, cohort, records = study.store, seal.cohort, {}

    def require_made_by(plugin: Plugin, column: str, table: tables.Table, *key: object) -> None:
        is_new = store.has(table, key := (*cohort.key, *key)) and not store.is_frozen(table, key)
        if is_new and not store.read(table, key)[column].eq_missing(plugin.record.definition).all():
            raise plugin.fail("has changed since it was run. Run the cutoff again from its corpus.")
        records[plugin.label] = plugin.record

    for name in TARGETS[seal.target].plugin_features(study):
        if model and name in model.inputs:
            require_made_by(study.plugin("features", name), "made_by", tables.MODEL_INPUTS, seal.trained_on, name)
    if cohort.question_set in study.settings.plugins.questions:
        require_made_by(study.plugin("questions", cohort.question_set), "prompt_version", tables.QUESTIONS)
    if isinstance(model, PluginModel):
        require_made_by(model.plugin, "made_by", tables.PREDICTIONS, seal.trained_on, seal.model)
        records[model.plugin.label] = model.record
    return records


def make_seal(
    study: StudyFolder,
    cohort: Cohort,
    model: str | None,
    trained_on: Instrument,
    digests: Mapping[str, str],
    fixed_parts: Mapping[str, str],
) -> Seal:
    study.require_same_basis()
    target = TARGETS[trained_on.target]
    window_end, complete = study.window_end(cohort.cutoff), study.complete_through
    own = [(tables.PREDICTIONS, (*cohort.key, trained_on, model))] if model else []
    unsealed = {"services", "schedules", "cluster", "citations", "keep_up"}
    settings = study.settings.model_dump(mode="json", exclude=unsealed)
    return Seal(
        cutoff=cohort.cutoff,
        question_set=cohort.question_set,
        model=model,
        trained_on=trained_on,
        standing=standing_at_sealing(study, cohort, trained_on, target.was_designed_on(study, cohort.cutoff, model)),
        window_end=window_end,
        corpus_complete_through=complete,
        embargoed=would_be_embargoed(study, cohort.cutoff),
        intended_instrument=target.instrument(study.settings),
        settings=settings,
        settings_digest=digest_of(settings),
        field_digest=study.field.digest,
        fixed_parts=dict(fixed_parts),
        digests={**digests, **digests_of(study, own)},
    )
