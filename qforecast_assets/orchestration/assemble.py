"""One study's Dagster definitions."""

from collections.abc import Mapping
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.asset_checks import CHECKS
from qforecast_assets.orchestration.assets import forecast, outcomes, papers_and_imports, results, targets
from qforecast_assets.orchestration.assets.report import checks_and_report
from qforecast_assets.orchestration.cluster_connection import celery_executor
from qforecast_assets.orchestration.execution import QUIET, command_tags, metadata_or_raise
from qforecast_assets.orchestration.jobs import jobs_without, withdraw_cutoff
from qforecast_assets.orchestration.resources import resources_for
from qforecast_assets.orchestration.schedules import schedules_for
from qforecast_assets.orchestration.selection import selection_at, unused_assets
from qforecast_assets.orchestration.sensors import sensors_for
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.settings import Schedules


def build_definitions(root: Path) -> dg.Definitions:
    # Without a study the definitions still load, and the sensors say what is missing.
    return definitions_without(
        root, unused_assets(StudyFolder(root)) if (root / SETTINGS_FILE).exists() else frozenset()
    )


@cache
def definitions_without(root: Path, unused: frozenset[str]) -> dg.Definitions:
    study = StudyFolder(root) if (root / SETTINGS_FILE).exists() else None
    prefix = "SIMULATED. " if study and study.field.simulated else ""
    left_out = set(map(dg.AssetKey, unused))

    def for_this_study(spec: dg.AssetSpec) -> dg.AssetSpec:
        deps = [dep for dep in spec.deps if dep.asset_key not in left_out]
        return spec.replace_attributes(description=f"{prefix}{spec.description}", deps=deps)

    found: Any = dg.load_assets_from_modules(
        [papers_and_imports, forecast, targets, outcomes, results], include_specs=True
    )
    assets = [*(asset for asset in found if asset.key not in left_out), checks_and_report(unused)]
    jobs = jobs_without(unused)
    return dg.Definitions(
        assets=dg.map_asset_specs(for_this_study, assets),
        asset_checks=[check for check in CHECKS if check.check_key.asset_key not in left_out],
        jobs=[*jobs.values(), withdraw_cutoff],
        sensors=sensors_for(root, jobs, unused),
        schedules=schedules_for(root, jobs, study.settings.schedules if study else Schedules()),
        resources=resources_for(root, partial(run_in_process, root)),
        # Steps are short, and a process for each would take longer than the work.
        executor=celery_executor(root) if study and study.settings.on_cluster else dg.in_process_executor,
    )


def job_for(root: str, name: str) -> dg.JobDefinition:
    """Also how a worker in another process finds the job."""
    return build_definitions(Path(root)).resolve_job_def(name)


def run_in_process(
    root: Path,
    instance: dg.DagsterInstance,
    job: str,
    cutoff: date | None,
    relabel: bool,
    **asset_config: Mapping[str, Any],
) -> dict[str, Any]:
    if cutoff:
        instance.add_dynamic_partitions("cutoff", [str(cutoff)])
    result = job_for(str(root), job).execute_in_process(
        {**QUIET, "ops": {name: {"config": values} for name, values in asset_config.items()}},
        instance,
        partition_key=str(cutoff) if cutoff else None,
        raise_on_error=False,
        asset_selection=selection_at(StudyFolder(root), job, cutoff) if cutoff else None,
        tags=command_tags(relabel),
    )
    return metadata_or_raise(result.all_events)
