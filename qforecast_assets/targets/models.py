"""Which models a study seals for a target: ours, and each plug-in whose columns the target has."""

import json
import logging
from collections.abc import Collection

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.scratch import read_stamp, write_stamp
from qforecast_assets.forecasting.features.featurise import always_computed, columns_of
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.forecasting.predictions.plugin import Classifier, PluginModel, load_classifier
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.target import Target, all_targets

log = logging.getLogger("qforecast")


def unsealed_models(study: StudyFolder, target: Target, cohort: Cohort) -> list[str]:
    """By rank. No plug-in is run, so one that has not been loaded yet is taken to suit every target."""
    imported, instrument = study.ledger.imports().get(cohort), target.training_instrument(study.settings)
    sealed = {seal.model for seal in study.ledger.seals(cohort, target.name) if seal.trained_on == instrument}
    if None in sealed or (imported and imported.purpose == "bundle") or target.off_because(study.settings):
        return []
    plugins = study.settings.plugins.models
    suited = {name for name in plugins if not lacking(study, target, noted_columns(study, name))}
    if suited - sealed and sealed and not target.can_train_plugins(study, cohort):
        suited = set()
    return target.by_rank((set(target.model_names(study.settings)) - set(plugins) | suited) - sealed)


def trainable(study: StudyFolder, target: Target, cohort: Cohort, models: dict[str, Model]) -> dict[str, Model]:
    """Those that the cohort's stored inputs are enough for."""
    if not target.can_forecast(study, cohort):
        return {}
    with_plugins = target.can_train_plugins(study, cohort)
    return {name: model for name, model in models.items() if with_plugins or not isinstance(model, PluginModel)}


def feature_columns(study: StudyFolder, target: Target) -> list[str]:
    return columns_of(always_computed(target.all_features(study)))


def lacking(study: StudyFolder, target: Target, columns: Collection[str] | None) -> set[str]:
    return set(columns) - {*feature_columns(study, target), *target.other_columns} if columns else set()


def open_model(study: StudyFolder, target: Target, name: str) -> Model:
    """A plug-in that names no columns gets every numeric feature. Its first seal fixes which those are."""
    if name not in study.settings.plugins.models:
        return target.models[name]
    plugin = study.plugin("models", name)
    estimator, columns = load_classifier(plugin)
    if missing := lacking(study, target, columns):
        raise plugin.fail(f"reads the feature {min(missing)}, which the study does not have for {target.name}.")
    if columns is None:
        # A superseded count had other features.
        superseded = {measure for outcome in target.outcomes.values() for measure in outcome.superseded}
        seals = [seal for seal in study.ledger.seals(target=target.name) if seal.model == name and not seal.origin]
        seals = [seal for seal in seals if seal.trained_on.maker not in superseded]
        numeric = [column for column in feature_columns(study, target) if column != "embedding"]
        source = [column for column in target.other_columns if column == "source"]
        columns = seals[0].plugins[plugin.label].inputs if seals else numeric + source
    return PluginModel(plugin, Classifier(estimator, columns), target.label)


def open_unsealed(study: StudyFolder, target: Target, cohort: Cohort) -> dict[str, Model]:
    """A plug-in that cannot be loaded fails here, before anything is sealed without it."""
    for name in set(unsealed_models(study, target, cohort)) & set(study.settings.plugins.models):
        note_columns(study, name)
    return {name: open_model(study, target, name) for name in unsealed_models(study, target, cohort)}


def note_columns(study: StudyFolder, name: str) -> None:
    """Leaves a plug-in's columns where `status` can read them, since that may not run it."""
    plugin = study.plugin("models", name)
    columns = load_classifier(plugin)[1]
    missing = {t.name: lacking(study, t, columns) for t in all_targets() if not t.off_because(study.settings)}
    problems = [f"{min(names)} for {target}" for target, names in missing.items() if names]
    if len(problems) == len(missing):
        raise plugin.fail(f"reads a feature that the study does not have: {', '.join(problems)}.")
    if problems and noted_columns(study, name) != columns:
        log.info("The model %s is left out where a column is missing: there is no %s.", name, ", ".join(problems))
    note = [columns, (plugin.recorded or plugin.record).definition, local_code(study, name)]
    write_stamp(study.root, f"columns-{name}", json.dumps(note))


def noted_columns(study: StudyFolder, name: str) -> list[str] | None:
    """A note holds while the code is unchanged, which it must be once the ledger has recorded it."""
    try:
        columns, definition, code = json.loads(read_stamp(study.root, f"columns-{name}"))
    except ValueError:
        return None
    recorded = study.plugin("models", name).recorded
    holds = recorded.definition == definition if recorded else local_code(study, name) == code
    return columns if holds else None


def local_code(study: StudyFolder, name: str) -> str:
    files = sorted([*study.root.glob("*.py"), *study.root.glob("*/*.py")])
    return digest_of([study.settings.plugins.models[name], *(sha256(path.read_bytes()) for path in files)])
