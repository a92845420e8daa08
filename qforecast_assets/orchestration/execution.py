"""The tags on our runs, and how a run ended."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.failures import as_exception

BACKFILL_TAG, PARTITION_TAG = "dagster/backfill", "dagster/partition"
# Agrees to a paid judge's labelling a changed window again.
RELABEL_TAG = "qforecast/relabel"
# The run left a partition unmade, since it has to wait.
NOT_DONE_TAG = "qforecast/not_done"
# A command asks only for what can be done, so in its runs having to wait is an error. The prefix hides the tag.
COMMAND_TAG = ".dagster/qforecast_command"
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# Runs a job for a cutoff in this process, as a command does. The last argument is for RELABEL_TAG.
RunJob = Callable[[dg.DagsterInstance, str, date, bool], object]


def command_tags(relabel: bool) -> dict[str, str]:
    return {COMMAND_TAG: "true"} | ({RELABEL_TAG: "true"} if relabel else {})


def metadata_or_raise(events: Sequence[dg.DagsterEvent]) -> dict[str, Any]:
    """The metadata of what a run materialised. If a step failed, its own error is raised."""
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
