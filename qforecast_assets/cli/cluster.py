"""Running on more than one process or machine."""

import click

from qforecast_assets.cli.options import open_study


@click.command()
def cluster() -> None:
    """Start PostgreSQL, Redis and the Celery workers on this machine."""
    from qforecast_assets.orchestration.cluster.local_stack import run_stack

    run_stack(open_study().path)


@click.command()
def worker() -> None:
    """Serve as one Celery worker of a cluster that shares this study's folder."""
    from qforecast_assets.orchestration.cluster_connection import require_extra

    require_extra()
    from qforecast_assets.orchestration.cluster.worker import work

    work(open_study().path)
