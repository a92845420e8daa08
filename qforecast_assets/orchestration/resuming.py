"""When the daemon asks a service again for what it refused."""

import time
from datetime import date

import dagster as dg

from qforecast_assets.common.errors import UnavailableError
from qforecast_assets.common.http import pace_for
from qforecast_assets.orchestration.execution import PARTITION_TAG
from qforecast_assets.orchestration.failures import as_exception
from qforecast_assets.study.folder import StudyFolder

REST_SECONDS, SHORTEST_REST_SECONDS = 900, 5


def last_run(instance: dg.DagsterInstance, job: str, cutoff: date | None = None) -> dg.RunRecord | None:
    tags = {PARTITION_TAG: str(cutoff)} if cutoff else None
    return next(iter(instance.get_run_records(dg.RunsFilter(job_name=job, tags=tags), limit=1)), None)


def has_rested(study: StudyFolder, record: dg.RunRecord) -> bool:
    services = study.settings.services
    urls = services.oai_url, services.atom_url, services.hub_url, services.openalex_url
    rest = max(REST_SECONDS * min(pace_for(url, services) for url in urls), SHORTEST_REST_SECONDS)
    return record.dagster_run.is_finished and time.time() >= (record.end_time or 0) + rest


def refused_run(instance: dg.DagsterInstance, study: StudyFolder, job: str, cutoff: date | None) -> str:
    """The id of the step's last run, if a service refused it long enough ago. Otherwise empty."""
    record = last_run(instance, job, cutoff)
    if record is None or not has_rested(study, record):
        return ""
    run_id = record.dagster_run.run_id
    failures = instance.all_logs(run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    errors = (as_exception(entry.get_dagster_event().step_failure_data.error) for entry in failures)
    return run_id if any(isinstance(error, UnavailableError) for error in errors) else ""
