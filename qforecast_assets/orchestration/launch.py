"""Running the same jobs from a command as the UI runs, in the study's own Dagster instance."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

import dagster as dg

from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.forecasting.training.eligibility import awaited_cohorts
from qforecast_assets.orchestration.agenda import forecast_step, label_step
from qforecast_assets.orchestration.assemble import job_for
from qforecast_assets.orchestration.assets.outcomes import RELABEL_TAG
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    def __init__(self, study: StudyFolder, instance: dg.DagsterInstance | None = None, relabel: bool = False) -> None:
        self.study, self.tags = study, {RELABEL_TAG: "true"} if relabel else {}
        self.instance = instance or open_instance(study)
        # A step that starts runs of its own keeps them: the other workers may all be waiting for it.
        self.use_workers = instance is None and study.settings.cluster.executor == "celery"

    def run(self, job: str, cutoff: date | None = None, **asset_config: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the metadata of what was materialised, or raises the step's own error."""
        config: dict[str, Any] = QUIET | {"ops": {name: {"config": values} for name, values in asset_config.items()}}
        key = str(cutoff) if cutoff else None
        if key:
            self.instance.add_dynamic_partitions("cutoff", [key])
        arguments = {"root": str(self.study.root), "name": job}
        if key and self.use_workers:
            portable = dg.build_reconstructable_job(job_for.__module__, job_for.__name__, None, arguments)
            tags = self.tags | {"dagster/partition": key}
            events = dg.execute_job(portable, self.instance, run_config=config, tags=tags).all_events
        else:
            events = (
                job_for(**arguments)
                .execute_in_process(config, self.instance, key, raise_on_error=False, tags=self.tags)
                .all_events
            )
        for event in events:
            if event.is_step_failure or event.is_resource_init_failure:
                raise as_exception(event.event_specific_data.error)  # type: ignore[union-attr]
        if not any(event.is_job_success for event in events):
            raise KeyboardInterrupt
        return {
            name: value.value
            for event in events
            if event.is_step_materialization
            for name, value in event.step_materialization_data.materialization.metadata.items()
        }


def as_exception(failure: Any) -> BaseException:
    """Dagster hands back a description of an error, with the original among its causes."""
    # Ctrl-C inside DuckDB or Polars comes back wrapped in an error of theirs.
    if re.search(r"DagsterExecutionInterruptedError|KeyboardInterrupt|Query interrupted", failure.to_string()):
        return KeyboardInterrupt()
    error = failure
    while error:
        name, message = error.cls_name, error.message.partition(": ")[2].strip()
        if name in ("Failure", "QforecastError", "DagsterAssetCheckFailedError"):
            from_service = error.cause and error.cause.cls_name == "ServiceError"
            return (ServiceError if from_service else QforecastError)(message)
        error = error.cause
    return RuntimeError(failure.to_string())


def catch_up(instance: dg.DagsterInstance, study: StudyFolder, cutoff: date) -> None:
    """Finish the earlier cutoffs that this one trains on.

    Dagster cannot see that edge, so a backfill starts cutoffs in any order, and waiting could fill the
    queue with runs that wait for each other. Every step is safe to repeat, and locks are only ever taken
    from later cutoffs to earlier ones.
    """
    launcher = Launcher(study, instance)
    for earlier in sorted({cohort.cutoff for cohort in awaited_cohorts(study, cutoff)}):
        with study.lock(earlier):
            if forecast_step(study, earlier):
                launcher.run("forecast", earlier)
            if label_step(study, earlier, "label"):
                launcher.run("label", earlier)
