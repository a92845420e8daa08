"""Finding the cluster. Its addresses may hold passwords, so they stay in the environment."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

import dagster as dg

from qforecast_assets.common.errors import QforecastError

REDIS, POSTGRES = "QFORECAST_REDIS_URL", "QFORECAST_POSTGRES_URL"
STORAGE = f"""
storage:
  postgres:
    postgres_url:
      env: {POSTGRES}
"""


def local_addresses(root: Path) -> Path:
    """Where `qforecast cluster` leaves its socket addresses while it runs."""
    return root / "dagster" / "cluster.json"


def require_extra() -> None:
    if not (find_spec("dagster_celery") and find_spec("dagster_postgres")):
        raise QforecastError(
            'The Celery executor needs the cluster extra: run `pip install ".[cluster]"` in the checkout.'
        )


def join_cluster(root: Path) -> str:
    """Puts the addresses into this process's environment. Returns the storage section of dagster.yaml."""
    require_extra()
    if REDIS not in os.environ and local_addresses(root).exists():
        local = json.loads(local_addresses(root).read_bytes())
        os.environ.update(local["environment"] if Path(local["socket"]).exists() else {})
    if not {REDIS, POSTGRES} <= os.environ.keys():
        raise QforecastError(
            f'The study has executor = "celery". Start `qforecast cluster`, or set {REDIS} and {POSTGRES}.'
        )
    # SQLAlchemy would otherwise pick another driver than the one that Dagster installs.
    os.environ[POSTGRES] = os.environ[POSTGRES].replace("postgresql://", "postgresql+psycopg2://", 1)
    return STORAGE


def celery_executor(root: Path) -> dg.ExecutorDefinition:
    import dagster_celery

    join_cluster(root)
    return dagster_celery.celery_executor.configured({"broker": {"env": REDIS}, "backend": {"env": REDIS}})
