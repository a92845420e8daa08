"""Making a new study."""

import filecmp
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.toml_files import validate
from qforecast_assets.study.field_text import names_categories, new_field
from qforecast_assets.study.folder import FIELD_FILE, SETTINGS_FILE, StudyFolder
from qforecast_assets.study.instruments import judge_name
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.settings import (
    LOCAL_JUDGES,
    PUBLISHED_CUTOFFS,
    PUBLISHED_EMBEDDER,
    PUBLISHED_HORIZON_YEARS,
    PUBLISHED_INSTRUMENT,
    Settings,
    openai_model,
)
from qforecast_assets.study.storage.ownership import STUDY_NAMES, require_folder_name

log = logging.getLogger("qforecast")
TEMPLATE = Path(__file__).parent / SETTINGS_FILE


def require_room(root: Path, names: Sequence[str]) -> None:
    if taken := [name for name in names if os.path.lexists(root / name)]:
        raise QforecastError(
            f"{root} holds {', '.join(taken)}, which a study would write. Move that away, or choose another folder."
        )


def create_folder(
    root: Path, field: str, cutoffs: Sequence[date], choices: dict[str, Any], approve: Callable[[Settings], None]
) -> StudyFolder:
    """Write a commented settings file, a copy of the field file and an empty ledger, if `approve` does not raise."""
    if (root / SETTINGS_FILE).exists() or Ledger(root).path.exists():
        raise QforecastError(f"{root} is already a study. Edit its {SETTINGS_FILE}, or choose another folder.")
    require_folder_name(root)
    require_folder_name(root / "data")
    require_room(root, STUDY_NAMES)
    chosen_field, field_file = new_field(field)
    if (root / FIELD_FILE).exists() and (root / FIELD_FILE).read_bytes() != field_file:
        raise QforecastError(f"{root / FIELD_FILE} would be overwritten. Pass it as --field, or move it.")

    document: Any = tomlkit.parse(TEMPLATE.read_text(encoding="utf-8"))
    document.update(cutoffs=sorted(set(cutoffs or ([] if chosen_field.find_subfields else PUBLISHED_CUTOFFS))))
    if choices.get("embedder") == "openai":
        choices["embedder"] = f"openai:{PUBLISHED_EMBEDDER}"
    citation_file = None
    if choices.get("citations") not in (None, "none", "references", "semantic_scholar"):
        citation_file = Path(choices["citations"]).resolve(strict=True)
        choices["citations"] = citation_file.name
        if citation_file.name in (*STUDY_NAMES, FIELD_FILE, "data"):
            raise QforecastError(f"A study keeps the name {citation_file.name} for itself. Rename the citations file.")
        copy = root / citation_file.name
        if not (copy.is_file() and filecmp.cmp(copy, citation_file, shallow=False)):
            require_room(root, [copy.name])
    for name, value in choices.items():
        if isinstance(value, dict) and name in document:
            document[name].update(value)
        else:
            document[name] = value
    settings = validate(Settings, document.unwrap(), "Invalid setting")
    approve(settings)
    if "train_on" not in choices and field == "astro-ph" and matches_published_study(settings):
        document["train_on"] = PUBLISHED_INSTRUMENT
    if "feature_coder" not in choices and openai_model(settings.generator):
        document["feature_coder"] = settings.generator

    write_atomically(root / FIELD_FILE, field_file)
    if citation_file and not (root / citation_file.name).exists():
        shutil.copyfile(citation_file, root / citation_file.name)
    Ledger(root).create()
    write_atomically(root / SETTINGS_FILE, tomlkit.dumps(document).encode())
    study = StudyFolder(root)
    if chosen_field.find_subfields and "horizon_years" not in choices:
        given = {"given_cutoffs": digest_of(settings.cutoffs)} if cutoffs else {}
        study.update_corpus_state(chosen=given | {"horizon_years": digest_of(settings.horizon_years)})
    if field == "astro-ph" and root.name != field and names_categories(root.name):
        log.warning("This study is of astro-ph. For one of %s, give `--field %s` too.", root.name, root.name)
    return study


def matches_published_study(settings: Settings) -> bool:
    design = settings.cutoffs, settings.horizon_years
    return design == (PUBLISHED_CUTOFFS, PUBLISHED_HORIZON_YEARS) and judge_name(settings) in LOCAL_JUDGES
