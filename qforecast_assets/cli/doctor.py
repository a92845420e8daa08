"""Finding out in a minute whether the outside services will serve a study."""

from pathlib import Path

import click

from qforecast_assets.cli.options import ca_option, format_option, open_study, say
from qforecast_assets.cli.printing import print_frame, wrapped


@click.command()
@click.option("--timestamp", "authority", metavar="URL", help="Also try this timestamp authority. No token is kept.")
@ca_option
@format_option
def doctor(authority: str | None, ca: Path | None, style: str) -> None:
    """Send one small request to each service that the study uses, and say what came of it."""
    findings = open_study().doctor(authority, ca)
    if style != "text":
        print_frame(findings, style)
    elif findings.is_empty():
        say("This study uses no outside service.")
    else:
        for service, result, detail in findings.rows():
            click.echo(wrapped([f"{service}: {result}", f"      {detail}"]))
    if failed := findings.filter(result="failed")["service"].to_list():
        raise click.ClickException(f"{len(failed)} of {len(findings)} failed: {', '.join(failed)}.")
