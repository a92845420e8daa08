"""Doing the work: run, and the UI whose sensors do it unattended."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from qforecast_assets.cli.options import format_option, open_study, say
from qforecast_assets.cli.printing import print_frame


@click.command()
@click.option("--cutoff", "cutoffs", multiple=True, metavar="DATE|latest", help="Add this cutoff to the study.")
@click.option("--until", type=click.Choice(["seal"]), help="Make no labels but those that training needs.")
@click.option("--dry-run", is_flag=True, help="Print the requests, tokens and dollars, and send nothing.")
@click.option("--relabel", is_flag=True, help="Agree to pay the judge again for windows whose papers have changed.")
@format_option
def run(cutoffs: Sequence[str], dry_run: bool, style: str, **options: Any) -> None:
    """Bring every cutoff as far as the rules allow, in order."""
    from qforecast_assets.cli.summary import print_findings, print_first_look

    study = open_study()
    if dry_run:
        bill = study.cost(cutoffs, **options)
        if len(bill) or style != "text":
            print_frame(bill, style)
    else:
        study.run(cutoffs, **options, first_look=partial(print_first_look, study))
        print_findings(study, style)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def ui(port: int) -> None:
    """Serve the Dagster UI on loopback, with the sensors and schedules running."""
    from qforecast_assets.orchestration.home import lineage_url, serve_ui

    path = open_study().path
    say(f"Starting the UI, which takes a few seconds. Ctrl-C stops it. Begin at the lineage:\n  {lineage_url(port)}")
    serve_ui(path, port)
