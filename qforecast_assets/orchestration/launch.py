"""Running the same jobs from a command as the UI runs, in the study's own Dagster instance."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.abandoned_runs import announce_process
from qforecast_assets.orchestration.assemble import job_for, run_in_process
from qforecast_assets.orchestration.execution import PARTITION_TAG, QUIET, command_tags, metadata_or_raise
from qforecast_assets.orchestration.failures import raising_ctrl_c
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.selection import selection_at
from qforecast_assets.study.folder import StudyFolder


class Launcher:
    def __init__(self, study: StudyFolder, relabel: bool = False) -> None:
        self.study, self.instance, self.relabel = study, open_instance(study), relabel
        announce_process(self.instance.root_directory)

    @raising_ctrl_c()
    def run(self, job: str, cutoff: date | None = None, **asset_config: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the metadata of what was materialised, or raises the step's own error."""
        root = self.study.root
        if not (cutoff and self.study.settings.on_cluster):
            return run_in_process(root, self.instance, job, cutoff, self.relabel, **asset_config)
        self.instance.add_dynamic_partitions("cutoff", [str(cutoff)])
        result = dg.execute_job(
            dg.build_reconstructable_job(job_for.__module__, job_for.__name__, None, {"root": str(root), "name": job}),
            self.instance,
            run_config=QUIET,
            tags=command_tags(self.relabel) | {PARTITION_TAG: str(cutoff)},
            asset_selection=selection_at(StudyFolder(root), job, cutoff),
        )
        return metadata_or_raise(result.all_events)
