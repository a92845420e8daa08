"""The published study's own files: its training set, and the folder of its sealed forecast."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import DiskFullError, QforecastError, UnavailableError
from qforecast_assets.common.hub import Hub
from qforecast_assets.common.reading.values import yes_no
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.question_file import read_question_rows, with_days
from qforecast_assets.exchange.imports.question_sets import import_file, set_name
from qforecast_assets.exchange.proof.freeze import freeze_faults, freeze_files
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import PUBLISHED_HORIZON_YEARS, PUBLISHED_INSTRUMENT, Services
from qforecast_assets.targets.uptake.training.eligibility import TRAIN_ON_OWN_LABELS

# The study's own pages give its data set both names.
DATASETS = ("huiluckylucky/scientific-question-outcomes", "dataclue-ai/scientific-question-outcomes")
FILE = "questions_v1.jsonl"
# The questions at each cutoff, and how many of them were addressed.
COHORTS = {
    date(2012, 12, 31): (186, 84),
    date(2014, 12, 31): (192, 110),
    date(2016, 12, 31): (195, 105),
    date(2018, 12, 31): (197, 106),
    date(2020, 12, 31): (210, 111),
}
REMEDY = f"Run again later or, if you have its {FILE}, use `qforecast import FILE --instrument {PUBLISHED_INSTRUMENT}`."


def import_published(study: StudyFolder) -> list[str]:
    options = Options("published", PUBLISHED_INSTRUMENT, horizon_years=PUBLISHED_HORIZON_YEARS)
    with tempfile.TemporaryDirectory() as scratch:
        report = use_published(study.settings.services, Path(scratch), lambda path: import_file(study, path, options))
    # Without the line on unused columns, since the user did not choose this file.
    return report[: len(COHORTS)]


def fetch_published(services: Services, folder: Path) -> Path:
    return use_published(services, folder, lambda path: path)


def use_published[T](services: Services, folder: Path, use: Callable[[Path], T]) -> T:
    """From the first of its names under which it is what the study published, and can be used."""
    hub, faults = Hub(services.hub_url, services), []
    for number, name in enumerate(DATASETS):
        try:
            path = hub.download(hub.dataset(name), FILE, folder / str(number))
            require_published_cohorts(path)
            return use(path)
        except QforecastError as error:
            if isinstance(error, DiskFullError):
                raise
            faults.append(str(error).replace(str(folder.resolve() / str(number)), name))
    causes = " ".join(["The published training set cannot be had.", *dict.fromkeys(faults), REMEDY])
    raise UnavailableError(f"{causes}\n{TRAIN_ON_OWN_LABELS}")


def require_published_cohorts(path: Path) -> None:
    """Anyone who gains the name can change the file, and every forecast would learn from it."""
    table = yes_no(with_days(read_question_rows(path), "cutoff", path), "addressed", path)
    if len(table) != (total := sum(questions for questions, _ in COHORTS.values())):
        raise QforecastError(f"{path} has {len(table):,} rows, and the study published {total}.")
    for cutoff, published in COHORTS.items():
        labels = table.filter(pl.col("question").is_not_null(), cutoff=cutoff)["addressed"]
        if (labels.count(), labels.sum()) != published:
            raise QforecastError(
                f"{path} has {labels.sum()} of {labels.count()} questions addressed at {cutoff}, "
                f"and the study published {published[1]} of {published[0]}."
            )


def import_frozen_folder(study: StudyFolder, folder: Path, options: Options) -> list[str]:
    """questions.jsonl, with forecast.csv or else every predictions*.jsonl. Any FREEZE*.json is checked first."""
    if freeze_files(folder) and (faults := freeze_faults(folder)):
        raise QforecastError("\n".join(faults))
    options = replace(options, name=set_name(folder, options.name))
    report = import_file(study, folder / "questions.jsonl", replace(options, forecasts=()))
    for file in list(folder.glob("forecast.csv")) or sorted(folder.glob("predictions*.jsonl")):
        report += import_file(study, file, replace(options, instrument=None))
    return report
