"""Running the same jobs from a command as the UI runs, in the study's own Dagster instance."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.abandoned_runs import announce_process
from qforecast_assets.orchestration.assemble import job_for
from qforecast_assets.orchestration.assets.by_cutoff import COMMAND_TAG, RELABEL_TAG
from qforecast_assets.orchestration.failures import as_exception, raising_ctrl_c
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    def __init__(self, study: StudyFolder, relabel: bool = False) -> None:
        self.study, self.instance = study, open_instance(study)
        announce_process(self.instance.root_directory)
        self.tags = {COMMAND_TAG: "true"} | ({RELABEL_TAG: "true"} if relabel else {})

    @raising_ctrl_c()
    def run(self, job: str, cutoff: date | None = None, **asset_config: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the metadata of what was materialised, or raises the step's own error."""
        config: dict[str, Any] = QUIET | {"ops": {name: {"config": values} for name, values in asset_config.items()}}
        key = str(cutoff) if cutoff else None
        if key:
            self.instance.add_dynamic_partitions("cutoff", [key])
        arguments = {"root": str(self.study.root), "name": job}
        if key and self.study.settings.cluster.executor == "celery":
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
