"""A study's Dagster home, and the UI that serves it."""

import os
import re
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import dagster as dg
import httpx

from qforecast_assets.common.dates import now
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.orchestration.abandoned_runs import TIME_TO_START, close_abandoned_runs
from qforecast_assets.orchestration.cluster_connection import join_cluster
from qforecast_assets.orchestration.partitions import mirror_cutoffs
from qforecast_assets.orchestration.report_server import REPORT_URL, start_report_server
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.target import all_targets

TEMPLATES = Path(__file__).parent
STARTED_AT, UI_PORT = "QFORECAST_UI_STARTED_AT", "QFORECAST_UI_PORT"


def open_instance(study: StudyFolder) -> dg.DagsterInstance:
    home = study.root / "dagster"
    if re.search(r"\?|%[0-9A-Fa-f]{2}", str(home)):
        raise QforecastError(f"Dagster cannot keep its history under a path with ? or %XX in it. Move {study.root}.")
    # Two processes must not both create Dagster's tables.
    with study.lock("dagster"):
        if not home.exists():
            create_home(home)
        elif any(home.iterdir()) and not any((home / name).exists() for name in ("history", "postgres.log")):
            raise QforecastError(f"{home} is not the folder that qforecast keeps under that name. Rename it.")
        storage = join_cluster(study.root) if study.settings.on_cluster else ""
        write_atomically(home / "dagster.yaml", (TEMPLATES / "dagster.yaml").read_bytes() + storage.encode())
        write_atomically(home / "workspace.yaml", (TEMPLATES / "workspace.yaml").read_bytes())
        instance = dg.DagsterInstance.from_config(str(home))
        mirror_cutoffs(instance, StudyFolder(study.root))
        close_abandoned_runs(instance, study.settings.on_cluster)
    return instance


def create_home(home: Path) -> None:
    """Aside, and then by rename: Dagster cannot open storage whose creation was interrupted."""
    with tempfile.TemporaryDirectory(dir=home.parent, prefix=".dagster-") as scratch:
        write_atomically(Path(scratch, "home", "dagster.yaml"), (TEMPLATES / "dagster.yaml").read_bytes())
        with dg.DagsterInstance.from_config(f"{scratch}/home") as instance:
            instance.run_storage, instance.event_log_storage, instance.schedule_storage  # noqa: B018
        Path(scratch, "home").rename(home)


def environment_for(study: StudyFolder) -> dict[str, str]:
    # `dagster dev` is the launcher that needs no project scaffolding; its notice about `dg` is noise here.
    quiet = {"PYTHONWARNINGS": "ignore"}
    # Dagster fails a run whose process needs over a minute to start, as it can on a busy machine.
    patient = {"DAGSTER_GRPC_TIMEOUT_SECONDS": str(TIME_TO_START.seconds)}
    return {
        **patient,
        **os.environ,
        **quiet,
        STARTED_AT: now().isoformat(),
        "DAGSTER_HOME": str(study.root / "dagster"),
        "QFORECAST_STUDY": str(study.root),
    }


def lineage_url(port: int) -> str:
    """With every group unfolded."""
    groups = ",".join(
        f"global@global:{name}"
        for name in ("inputs", *(target.group for target in all_targets()), "outcomes", "results")
    )
    return f"http://127.0.0.1:{port}/asset-groups?expanded={groups}"


def reload_definitions() -> None:
    """Asks `qforecast ui`, if that is what runs this. The answer is not awaited, since it replaces this process."""
    if port := os.environ.get(UI_PORT):
        query = 'mutation { reloadRepositoryLocation(repositoryLocationName: "qforecast") { __typename } }'
        with suppress(httpx.TransportError):
            httpx.post(f"http://127.0.0.1:{port}/graphql", json={"query": query}, timeout=1, trust_env=False)


def serve_ui(root: Path, port: int) -> None:
    """Replaces this process with the web server and the daemon."""
    study = StudyFolder(root)
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise QforecastError(f"Port {port} is in use. Choose another with --port.") from None
    open_instance(study).dispose()
    environment = environment_for(study) | {REPORT_URL: start_report_server(study.root, port + 1), UI_PORT: str(port)}
    # Dagster ignores SIGTERM if it inherits an ignored SIGINT, as it does under a script's `&`.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(study.root / "dagster")
    options = ["-w", "workspace.yaml", "--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *options], environment)
