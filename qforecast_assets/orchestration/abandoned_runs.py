"""A killed process leaves its run open, where it would hold a place in the queue for ever.

Each process that starts or runs jobs holds a lock, which dies with it. Neither a host's name nor a process's number
says as much: the first changes with the network, and the second is used again.
"""

import os
import uuid
from datetime import timedelta
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from qforecast_assets.common.dates import now
from qforecast_assets.common.files import lock

# The prefix hides the tag in the UI.
OWNER_TAG = ".dagster/qforecast_process"
TIME_TO_START = timedelta(minutes=3)
Status = dg.DagsterRunStatus
OPEN = [Status.NOT_STARTED, Status.STARTING, Status.STARTED, Status.CANCELING]
# By Dagster home and process, so that a forked child takes a lock of its own.
PROCESS_LOCKS: dict[tuple[Path, int], FileLock] = {}


def announce_process(home: Path | str) -> str:
    """Returns its name among the live processes."""
    folder = Path(home).resolve() / "processes"
    with lock(folder / "sweep"):
        own = PROCESS_LOCKS.get((folder, os.getpid()))
        if own is None or not Path(own.lock_file).exists():
            own = PROCESS_LOCKS[folder, os.getpid()] = FileLock(folder / f"{uuid.uuid4().hex}.lock", thread_local=False)
            own.acquire()
    return Path(own.lock_file).stem


def live_processes(home: Path) -> set[str]:
    alive = set()
    with lock(home / "processes" / "sweep"):
        for path in (home / "processes").glob("*.lock"):
            try:
                with FileLock(path, blocking=False):
                    path.unlink()
            except Timeout:
                alive.add(path.stem)
    return alive


def claim_run(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    if not instance.is_ephemeral and instance.has_run(run.run_id):
        # With the run's id, since a run that is executed again may inherit its tags.
        instance.add_run_tags(run.run_id, {OWNER_TAG: f"{run.run_id} {announce_process(instance.root_directory)}"})


def is_abandoned(record: dg.RunRecord, alive: set[str], on_cluster: bool) -> bool:
    run = record.dagster_run
    claimed, _, owner = run.tags.get(OWNER_TAG, "").partition(" ")
    if claimed == run.run_id:
        return owner not in alive
    # Any live process may be starting it, but not for long. On a cluster it may then wait for a free worker.
    awaits_worker = on_cluster and run.status == Status.STARTED
    return not alive or (now() - record.update_timestamp > TIME_TO_START and not awaits_worker)


def close_abandoned_runs(instance: dg.DagsterInstance, on_cluster: bool = False) -> None:
    if instance.is_ephemeral:
        return
    # In this order, so that a run that begins or ends meanwhile is not taken for abandoned.
    earlier = {run.run_id: run.tags.get(OWNER_TAG) for run in instance.get_runs(dg.RunsFilter(statuses=OPEN))}
    alive = live_processes(Path(instance.root_directory))
    for record in instance.get_run_records(dg.RunsFilter(statuses=OPEN)):
        run = record.dagster_run
        if (run.run_id, run.tags.get(OWNER_TAG)) in earlier.items() and is_abandoned(record, alive, on_cluster):
            instance.report_run_failed(run, "The process that ran this was killed.")
