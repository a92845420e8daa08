"""Looking at a study without changing it: status, sql and verify."""

from pathlib import Path

import click

from qforecast_assets.commands.options import format_option, open_study, say
from qforecast_assets.commands.printing import print_frame, print_rows


@click.command()
@format_option
def status(style: str) -> None:
    """Show each cohort's stage, and what it waits for."""
    from qforecast_assets.study.status import COLUMNS, cohort_rows, headline

    study = open_study()
    say(headline(study))
    print_rows(COLUMNS, cohort_rows(study), style)
    study.require_sealed_settings()


@click.command()
@click.argument("query")
@format_option
def sql(query: str, style: str) -> None:
    """Query the warehouse. `SHOW TABLES` lists the views."""
    from qforecast_assets.storage.warehouse import query_warehouse

    print_frame(query_warehouse(open_study().store, query), style)


@click.command()
@click.argument("path", type=Path, required=False)
@click.pass_obj
def verify(root: Path, path: Path | None) -> None:
    """Check that nothing sealed has changed."""
    from qforecast_assets.errors import QforecastError
    from qforecast_assets.seal.verify import study_faults
    from qforecast_assets.study.folder import Study

    study = Study(path or root)
    if faults := study_faults(study):
        raise QforecastError("\n".join(faults))
    click.echo(f"Verified {len(study.ledger.seals())} seals. The ledger's head is {study.ledger.head}.")
