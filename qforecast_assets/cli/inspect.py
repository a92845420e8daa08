"""Looking at a study without changing it: status, sql and verify."""

from pathlib import Path

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import ca_option, format_option, open_study
from qforecast_assets.cli.printing import print_frame


@click.command()
@format_option
def status(style: str) -> None:
    """Show each cohort's stage, and what it waits for."""
    print_frame(open_study().status(), style)


@click.command()
@click.argument("query")
@format_option
def sql(query: str, style: str) -> None:
    """Read the warehouse with one query. `SHOW TABLES` lists the views."""
    print_frame(open_study().query(query), style)


@click.command()
@click.argument("path", type=Path, required=False)
@ca_option
@click.pass_obj
def verify(root: Path, path: Path | None, ca: Path | None) -> None:
    """Check that nothing sealed has changed: in the study, a bundle, or a folder with FREEZE*.json."""
    click.echo("\n".join(qforecast.verify(path or root, ca)))
