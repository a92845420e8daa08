"""PostgreSQL, Redis and the workers on this machine, for as long as one command runs."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.orchestration.cluster_connection import POSTGRES, REDIS, local_addresses, require_extra
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder

log = logging.getLogger("qforecast")


def program(name: str) -> str:
    """Debian keeps PostgreSQL's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, debian)])):
        return found
    raise QforecastError(f"{name} is not installed. Install postgresql and redis-server from Debian or conda-forge.")


class Stack(ExitStack):
    def __init__(self, logs: Path) -> None:
        super().__init__()
        self.logs, self.processes = logs, dict[str, subprocess.Popen[bytes]]()

    def start(self, name: str, command: list[str], stop: signal.Signals = signal.SIGTERM, **options: Any) -> None:
        output = self.enter_context((self.logs / f"{name}.log").open("wb"))
        process = self.enter_context(
            subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options)
        )
        self.callback(process.send_signal, stop)
        self.processes[name] = process

    def wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            for name, process in self.processes.items():
                if process.poll() is not None:
                    raise QforecastError(f"{name} has stopped. See {self.logs / name}.log.")
            time.sleep(0.2)

    def start_servers(self, folder: Path) -> None:
        """Both listen only on sockets in a private folder, so they need no port and no password."""
        # PostgreSQL refuses to run as root.
        owner: dict[str, Any] = {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})
        if "user" in owner:
            shutil.chown(folder, owner["user"])
        data = ["-D", str(folder / "postgres")]
        subprocess.run(
            [program("initdb"), *data, "-U", "qforecast", "-A", "trust", "-E", "UTF8", "--no-sync"],
            check=True,
            stdout=subprocess.DEVNULL,
            **owner,
        )
        self.start("postgres", [program("postgres"), *data, "-h", "", "-k", str(folder)], signal.SIGINT, **owner)
        self.start(
            "redis",
            [program("redis-server"), "--port", "0", "--unixsocket", str(folder / "redis"), "--save", ""],
            cwd=folder,
        )
        probe = [program("pg_isready"), "-q", "-h", str(folder), "-U", "qforecast", "-d", "postgres"]
        self.wait_until(lambda: (folder / "redis").exists() and subprocess.run(probe).returncode == 0)


def run_stack(root: Path) -> None:
    """Until Ctrl-C. Dagster's run history goes with the stack; everything of the study's is in its folder."""
    require_extra()
    study = StudyFolder(root)
    if not study.settings.on_cluster:
        raise QforecastError('Set executor = "celery" under [cluster] in qforecast.toml first.')
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    addresses = local_addresses(study.root)
    addresses.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="qforecast-") as folder, Stack(addresses.parent) as stack:
        stack.start_servers(Path(folder))
        environment = {
            REDIS: f"redis+socket://{folder}/redis",
            POSTGRES: f"postgresql://qforecast@/postgres?host={folder}",
        }
        os.environ.update(environment)
        open_instance(study).dispose()
        for number in range(study.settings.cluster.workers):
            stack.start(
                f"worker-{number + 1}", [sys.executable, "-m", "qforecast_assets", "-C", str(study.root), "worker"]
            )
        stack.callback(addresses.unlink, missing_ok=True)
        write_atomically(addresses, json.dumps({"environment": environment, "socket": f"{folder}/redis"}).encode())
        log.info("The cluster is up. `qforecast run` and `qforecast ui` now use it. Ctrl-C stops it.")
        stack.wait_until(lambda: False)
