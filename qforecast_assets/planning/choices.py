"""Whether the settings name parts that exist. No plug-in is run to find out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.questions.source import QUESTION_SOURCES
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.outcomes.verdicts import JUDGES
from qforecast_assets.study.cohort import TWINS
from qforecast_assets.study.create import create_folder
from qforecast_assets.study.field_text import new_field
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.instruments import is_own_instrument, training_instrument
from qforecast_assets.study.ledger.instrument import UPTAKE
from qforecast_assets.study.settings import LOCAL_V1, MODELS_IF_UNLISTED, OPENAI_CHOICE, Settings, openai_model
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.warehouse import refresh_warehouse
from qforecast_assets.targets.target import TARGETS, all_targets
from qforecast_assets.targets.uptake.features import FEATURES
from qforecast_assets.targets.uptake.models import MODELS, headline_for

RESERVED_COLUMNS = {"question_id", "question", "source", "subfield", "cohort", "addressed", "trained_on_it"}


def require_known_choices(settings: Settings) -> None:
    plugins = settings.plugins
    own_sets = {source.question_set for source in QUESTION_SOURCES.all().values()}
    require_among("model", settings.models, {*MODELS.names, *plugins.models})
    require_among("question set", settings.question_sets, {*own_sets, *plugins.questions})
    validate_judge(settings, settings.judge)
    columns = {*tables.TRAINING_ROWS.columns, *RESERVED_COLUMNS}
    taken = {
        "models": {*(name for target in all_targets() for name in target.models.names), *RESERVED_COLUMNS},
        "features": {*FEATURES.names, *columns},
        "questions": {*own_sets, TWINS, *(name for target in all_targets() for name in target.own_sets)},
        "judges": set(JUDGES.names),
    }
    for kind, names in taken.items():
        if clashes := names & set(getattr(plugins, kind)):
            raise QforecastError(f"The plug-in {kind}.{min(clashes)} has a name that is taken. Give it another.")
    instrument = training_instrument(settings)
    if not instrument.is_judged:
        raise QforecastError(f"{SETTINGS_FILE}: train_on cannot be {instrument}, which is no label of uptake.")
    if is_own_instrument(settings, instrument):
        kind = str(instrument.kind)
        if reason := JUDGED_OUTCOMES[kind].off_because(settings):
            raise QforecastError(f"The study trains on {instrument}, and makes no such labels. {reason}")


def require_among(what: str, names: Iterable[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            raise QforecastError(
                f"{SETTINGS_FILE}: no {what} is called {name!r}. Choose from {', '.join(sorted(known))}."
            )


def validate_judge(settings: Settings, choice: str) -> None:
    known = {*(name.replace("_", "-") for name in JUDGES.names - {"openai"}), *settings.plugins.judges}
    if choice not in known and not re.fullmatch(OPENAI_CHOICE, choice, re.ASCII):
        raise QforecastError(f"The judge {choice!r} is not one of {', '.join(sorted(known))}, openai:MODEL.")


def defaults_for(field: str, choices: Mapping[str, Any]) -> dict[str, Any]:
    """Whoever chooses lsa wants nothing pretrained, and so no download."""
    is_offline = choices.get("embedder") == "lsa"
    # A language model's judgement of astro-ph is the study as published, which searches subfields.
    is_as_published = field == "astro-ph" and openai_model(str(choices.get("judge")))
    candidates = choices.get("candidates", "wording" if is_as_published else "field")
    models = {*MODELS_IF_UNLISTED, headline_for(candidates, is_offline)}
    if field == "astro-ph" and not is_offline:
        # The published labels were made by subfield, and this is the model that does best on them.
        models.add("v5")
    defaults = {"candidates": candidates, "models": TARGETS[UPTAKE].by_rank(models)}
    return defaults | {"judge": LOCAL_V1} if is_offline else defaults


def new_study_folder(root: Path, field: str, cutoffs: Sequence[date], choices: Mapping[str, Any]) -> StudyFolder:
    if ids := new_field(field)[0].openalex:
        from qforecast_assets.literature.papers.openalex.client import filter_for

        filter_for(ids)
    study = create_folder(root, field, cutoffs, {**defaults_for(field, choices), **choices}, require_known_choices)
    refresh_warehouse(study.store)
    return study
