"""The published study's own files: its training set, and the folder of its sealed forecast."""

import tempfile
from dataclasses import replace
from pathlib import Path

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.http import Service
from qforecast_assets.exchange.imports.question_sets import Options, import_file, set_name
from qforecast_assets.exchange.proof.freeze import freeze_faults, freeze_files
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import PUBLISHED_HORIZON_YEARS, PUBLISHED_INSTRUMENT

DATASET, FILE = "huiluckylucky/scientific-question-outcomes", "questions_v1.jsonl"
REMEDY = (
    f"Nothing was sealed. Get {FILE} from the data set {DATASET} and use "
    f'`qforecast import FILE --instrument {PUBLISHED_INSTRUMENT}`, or set train_on = "own" in qforecast.toml.'
)


def import_published(study: StudyFolder) -> list[str]:
    services = study.settings.services
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service("Hugging Face", services.hub_url, services, 0, REMEDY) as hub,
    ):
        hub.download(f"/datasets/{DATASET}/resolve/main/{FILE}", Path(scratch) / FILE)
        options = Options("published", PUBLISHED_INSTRUMENT, horizon_years=PUBLISHED_HORIZON_YEARS)
        return import_file(study, Path(scratch) / FILE, options)


def import_frozen_folder(study: StudyFolder, folder: Path, options: Options) -> list[str]:
    """questions.jsonl, with forecast.csv or else every predictions*.jsonl. Any FREEZE*.json is checked first."""
    if freeze_files(folder) and (faults := freeze_faults(folder)):
        raise QforecastError("\n".join(faults))
    options = replace(options, name=set_name(folder, options.name))
    report = import_file(study, folder / "questions.jsonl", replace(options, forecasts=()))
    for file in list(folder.glob("forecast.csv")) or sorted(folder.glob("predictions*.jsonl")):
        report += import_file(study, file, replace(options, instrument=None))
    return report
