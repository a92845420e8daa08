"""A whole study on a simulated literature."""

from datetime import date
from pathlib import Path

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import publishing
from qforecast_assets.literature.simulation.papers import FIELD_FILE, simulate_papers
from qforecast_assets.planning.choices import new_study_folder
from qforecast_assets.study.create import require_room
from qforecast_assets.study.field import load_field
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.storage.ownership import holds_schema

YEARS, PAPERS_A_YEAR = range(2011, 2021), 500
# Uptake is trained at the first, tested at the second, and forecast at the last.
DEMO_CUTOFFS = [date(year, 12, 31) for year in (2014, 2017, 2020)]


def has_demo_field(study: StudyFolder) -> bool:
    return study.field.name == load_field(FIELD_FILE).name


def prepare_demo(folder: Path) -> Path:
    """Makes the study, unless it is there from an earlier demo, which keeps its papers. Returns the file of papers."""
    papers, rows = folder / "simulated_papers.parquet", simulate_papers(YEARS, PAPERS_A_YEAR)
    if (folder / SETTINGS_FILE).exists():
        study = StudyFolder(folder)
        if not study.field.simulated:
            raise QforecastError(f"{folder} holds a real study. Give the demo another folder.")
        if holds_schema(papers, rows.schema):
            return papers
        if not has_demo_field(study):
            raise QforecastError(f"{folder} holds a study of other simulated papers. Give the demo another folder.")
        require_room(folder, [papers.name])
    else:
        require_room(folder, [papers.name])
        new_study_folder(folder, str(FIELD_FILE), DEMO_CUTOFFS, {"horizon_years": 3, "embedder": "lsa"})
    with publishing(papers) as scratch:
        rows.write_parquet(scratch)
    return papers
