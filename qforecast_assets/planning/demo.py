"""A whole study on a simulated literature."""

from datetime import date
from pathlib import Path

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import publishing
from qforecast_assets.literature.simulation.literature import FIELD_FILE, simulate_papers
from qforecast_assets.planning.choices import new_study_folder
from qforecast_assets.study.create import require_room
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.storage.ownership import holds_schema

DEMO_CUTOFFS = [date(year, 12, 31) for year in (2005, 2008, 2011, 2014, 2017, 2020)]
# A topic must be large enough for its questions' queries to match enough papers.
TOPIC_SIZE = 60


def prepare_demo(folder: Path) -> Path:
    """Makes the study, unless it is there from an earlier demo. Returns the file of papers to ingest."""
    papers, rows = folder / "simulated_papers.parquet", simulate_papers(topic_size=TOPIC_SIZE)
    if (folder / SETTINGS_FILE).exists():
        if not StudyFolder(folder).field.simulated:
            raise QforecastError(f"{folder} holds a real study. Give the demo another folder.")
        if holds_schema(papers, rows.schema):
            return papers
        require_room(folder, [papers.name])
    else:
        require_room(folder, [papers.name])
        new_study_folder(folder, str(FIELD_FILE), DEMO_CUTOFFS, {"horizon_years": 3, "embedder": "lsa"})
    with publishing(papers) as scratch:
        rows.write_parquet(scratch)
    return papers
