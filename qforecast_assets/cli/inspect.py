"""Looking at a study without changing it: status, sql and verify."""

from pathlib import Path

import click

from qforecast_assets.cli.options import ca_option, format_option, open_study, say
from qforecast_assets.cli.printing import print_frame, print_rows


@click.command()
@format_option
def status(style: str) -> None:
    """Show each cohort's stage, and what it waits for."""
    from qforecast_assets.orchestration.status import COLUMNS, cohort_rows, headline

    study = open_study()
    say(headline(study))
    print_rows(COLUMNS, cohort_rows(study), style)
    study.require_sealed_settings()


@click.command()
@click.argument("query")
@format_option
def sql(query: str, style: str) -> None:
    """Read the warehouse with one query. `SHOW TABLES` lists the views."""
    from qforecast_assets.orchestration.freshness import lost_results, query_study

    study = open_study()
    print_frame(query_study(study, query), style)
    if lost := lost_results(study):
        say(f"Rows are missing from {', '.join(lost)}. `qforecast run` makes them again.")


@click.command()
@click.argument("path", type=Path, required=False)
@ca_option
@click.pass_obj
def verify(root: Path, path: Path | None, ca: Path | None) -> None:
    """Check that nothing sealed has changed: in the study, a bundle, or a folder with FREEZE*.json."""
    from qforecast_assets.exchange.proof.verification import verify_path

    click.echo("\n".join(verify_path(path or root, ca)))
