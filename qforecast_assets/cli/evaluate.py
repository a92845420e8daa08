"""Measuring skill."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import qforecast_assets as qforecast
from qforecast_assets.cli.options import format_option, open_study
from qforecast_assets.cli.printing import FOR_PROGRAMS, print_frame

outcome_option = click.option("--outcome", metavar="uptake|attention", help="Only this outcome. Default: each in turn.")


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--cohort", "cohorts", multiple=True, help="A cutoff, a year, a question set, or CUTOFF/SET.")
@outcome_option
@click.option("--instrument", help="Whose labels to score against. Default: each instrument in turn.")
@click.option("--trained-on", help="Whose labels the models were trained on. Default: the settings'.")
@click.option("--by", type=click.Choice(["source", "cohort", "subfield"]), help="Split the rows.")
@click.option("--versus", metavar="MODEL", help="Give paired differences from this model.")
@click.option(
    "--uptake",
    is_flag=True,
    help="Give the share of each set that was taken up or rose, and how far beyond its past; --versus names a set.",
)
@click.option("--hypotheses", metavar="FILE|published", help="Decide these hypotheses on FILE.")
@format_option
def evaluate(
    file: Path | None, by: Any, versus: str | None, uptake: bool, hypotheses: str | None, style: str, **chosen: Any
) -> None:
    """AUC, within-source AUC and Brier score with 95% intervals, for the study or for FILE.

    CSV and JSON have a row for each metric. For uptake, go by those that end in _no_controls.
    FILE has the columns cohort, source and addressed, and one column of probabilities per model.
    """
    from qforecast_assets.cli.skill_tables import print_file_skill, print_rates, print_skill

    if (hypotheses and not file) or (uptake and file):
        raise click.UsageError("--hypotheses is for a FILE (a study uses `register`), and --uptake is for a study.")
    if file:
        rows = qforecast.evaluate_scores(file, chosen["cohorts"], by=by, versus=versus, hypotheses=hypotheses)
        if hypotheses or style in FOR_PROGRAMS:
            print_frame(rows, style)
        else:
            print_file_skill(rows, file.name, versus, style)
    elif uptake:
        print_rates(open_study(), chosen, versus, style)
    else:
        print_skill(open_study(), chosen, by, versus, style)


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--judge", metavar="NAME|openai:MODEL|same", help="Judge a sample again. `same` bypasses the cache.")
@click.option("--against", type=click.Choice(["published"]), help="Examine the judge on gpt-4o's published labels.")
@click.option("--instrument", help="Whose labels to sample. Default: the settings' retrieval label.")
@click.option("--sample", type=click.IntRange(2, 5000), help="How many questions. Default: 120, or 400 in an exam.")
@format_option
def agreement(file: Path | None, style: str, **options: Any) -> None:
    """Cohen's kappa between the study's instruments, with a second judge or gpt-4o, or between the raters of FILE.

    FILE has the column item_id, and one column of true and false per rater.
    """
    print_frame(qforecast.rater_agreement(file) if file else open_study().agreement(**options), style)


@click.command()
@click.argument("studies", nargs=-1, required=True, type=Path)
@outcome_option
@format_option
def compare(studies: Sequence[Path], outcome: str | None, style: str) -> None:
    """Set the headline figures of two or more studies side by side, on the cutoffs that they share."""
    from qforecast_assets.cli.skill_tables import print_comparison

    if style in FOR_PROGRAMS:
        print_frame(qforecast.compare(*studies, outcome=outcome), style)
    else:
        print_comparison(studies, outcome, style)
