"""Measuring skill."""

from collections.abc import Sequence
from pathlib import Path

import click

from qforecast_assets.commands.options import format_option, open_study
from qforecast_assets.commands.printing import print_frame


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--cohort", "cohorts", multiple=True, help="A cutoff, a year, a question set, or CUTOFF/SET.")
@click.option("--instrument", help="Whose labels to score against. Default: each instrument in turn.")
@click.option("--trained-on", help="Whose labels the models were trained on. Default: the settings'.")
@click.option("--by", type=click.Choice(["source", "cohort", "subfield"]), help="Split the rows.")
@click.option("--versus", metavar="MODEL", help="Give paired differences from this model.")
@format_option
def evaluate(
    file: Path | None,
    cohorts: Sequence[str],
    instrument: str | None,
    trained_on: str | None,
    by: str | None,
    versus: str | None,
    style: str,
) -> None:
    """AUC, within-source AUC and Brier score with 95% intervals, for the study or for FILE.

    FILE has the columns cohort, source and addressed, and one column of probabilities per model.
    """
    from qforecast_assets.metrics.evaluation import evaluate_file, evaluate_study

    if file:
        print_frame(evaluate_file(file, cohorts, by, versus), style)
    else:
        print_frame(evaluate_study(open_study(), cohorts, instrument, trained_on, by, versus), style)
