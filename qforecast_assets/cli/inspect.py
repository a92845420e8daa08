"""Looking at a study without changing it: status, sql and verify."""

from pathlib import Path

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import ca_option, format_option, open_study
from qforecast_assets.cli.printing import print_frame, wrapped

STANDINGS = {
    "prospective": "sealed early in the years that it forecasts.",
    "fresh": "sealed before its outcomes were counted, though not in advance.",
    "dev": "sealed with its outcomes known, to the study or to a model's designers.",
}


@click.command()
@format_option
def status(style: str) -> None:
    """Show each cohort's stage, and what it waits for."""
    cohorts = open_study().status()
    print_frame(cohorts, style)
    if style == "text" and (shown := [kind for kind in STANDINGS if cohorts["standing"].str.contains(kind).any()]):
        click.echo("\n" + wrapped([f"{kind}: {STANDINGS[kind]}" for kind in shown]))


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
