"""A Celery worker: it runs Dagster's steps, and helps whichever worker is embedding."""

import logging
import os
import socket
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from qforecast_assets.literature.embeddings.stage import embed_cutoff
from qforecast_assets.orchestration.cluster_connection import REDIS, join_cluster
from qforecast_assets.study.folder import StudyFolder

EMBED_A_SHARE = "qforecast.embed_a_share"


def embed_a_share(root: str, cutoff: str) -> None:
    """The asset waits for no helper and finishes whatever is left, so a helper that dies costs only time."""
    embed_cutoff(StudyFolder(root), date.fromisoformat(cutoff))


@cache
def celery_app() -> Any:
    app = make_app({"broker": os.environ[REDIS], "backend": os.environ[REDIS]})
    # A step can take hours, and must not be handed to a second worker meanwhile.
    app.conf.update(
        worker_prefetch_multiplier=1, broker_transport_options={"visibility_timeout": 86_400}, task_acks_late=True
    )
    create_task(app)
    app.task(name=EMBED_A_SHARE, ignore_result=True)(embed_a_share)
    return app


def share_embedding(study: StudyFolder, cutoff: date) -> None:
    for _ in range(study.settings.cluster.workers - 1):
        celery_app().send_task(EMBED_A_SHARE, [str(study.root), str(cutoff)], queue="dagster", ignore_result=True)


def work(root: Path) -> None:
    join_cluster(root)
    # A step that the UI launched loads the definitions as the UI does.
    os.environ["QFORECAST_STUDY"] = str(root.resolve())
    logging.getLogger("qforecast").setLevel(logging.DEBUG)
    # One step at a time and no forking: Polars and DuckDB bring their own threads.
    name = f"{os.getpid()}@{socket.gethostname()}"
    celery_app().worker_main(
        ["worker", "--pool=solo", "--queues=dagster", f"--hostname={name}", "--without-mingle", "--without-gossip"]
    )
