"""Taking a mistake back."""

from typing import Any

import click

from qforecast_assets.cli.options import open_study


@click.command()
@click.argument("kind", type=click.Choice(["cutoff", "set", "forecast", "rater"]))
@click.argument("name")
@click.option("--cutoff", metavar="DATE", help="Only the set or forecast at this cutoff.")
@click.option("--set", "question_set", metavar="NAME", help="Only the forecast of this question set.")
@click.option("--reason", default="", help="Shown with the results.")
@click.option("--undo", is_flag=True, help="Take a withdrawal back.")
def withdraw(kind: Any, name: str, undo: bool, **options: Any) -> None:
    """Take a cutoff, question set, forecast or rater out of the results. The ledger says so, and erases nothing.

    For example: withdraw cutoff 2012-12-13 --reason "a typo"
    """
    changed = open_study().withdraw(kind, name, undo=undo, **options)
    verb = "Restored" if undo else "Withdrew"
    click.echo(f"{verb} {', '.join(changed)}. `run` brings the results up to date." if changed else "Nothing changed.")
