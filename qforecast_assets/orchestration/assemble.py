"""One study's Dagster definitions."""

from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.asset_checks import CHECKS
from qforecast_assets.orchestration.assets import forecast, outcomes, papers_and_imports, report, results, targets
from qforecast_assets.orchestration.cluster_connection import celery_executor
from qforecast_assets.orchestration.jobs import JOBS, withdraw_cutoff
from qforecast_assets.orchestration.resources import resources_for
from qforecast_assets.orchestration.schedules import schedules_for
from qforecast_assets.orchestration.sensors import sensors_for
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.settings import Schedules


def marked_simulated(spec: dg.AssetSpec) -> dg.AssetSpec:
    return spec.replace_attributes(description=f"SIMULATED. {spec.description}")


@cache
def build_definitions(root: Path) -> dg.Definitions:
    # Without a study the definitions still load, and the sensors say what is missing.
    study = StudyFolder(root) if (root / SETTINGS_FILE).exists() else None
    settings = study.settings if study else None
    on_celery = settings is not None and settings.cluster.executor == "celery"
    modules = [papers_and_imports, forecast, targets, outcomes, results, report]
    assets: Any = dg.load_assets_from_modules(modules, include_specs=True)
    return dg.Definitions(
        assets=dg.map_asset_specs(marked_simulated, assets) if study and study.field.simulated else assets,
        asset_checks=CHECKS,
        jobs=[*JOBS.values(), withdraw_cutoff],
        sensors=sensors_for(root),
        schedules=schedules_for(root, settings.schedules if settings else Schedules()),
        resources=resources_for(root),
        # Steps are short, and a process for each would take longer than the work.
        executor=celery_executor(root) if on_celery else dg.in_process_executor,
    )


def job_for(root: str, name: str) -> dg.JobDefinition:
    """Also how a worker in another process finds the job."""
    return build_definitions(Path(root)).resolve_job_def(name)
