"""Measuring skill."""

from collections.abc import Sequence
from pathlib import Path

import click

from qforecast_assets.cli.options import format_option, open_study, say
from qforecast_assets.cli.printing import print_frame


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--cohort", "cohorts", multiple=True, help="A cutoff, a year, a question set, or CUTOFF/SET.")
@click.option("--instrument", help="Whose labels to score against. Default: each instrument in turn.")
@click.option("--trained-on", help="Whose labels the models were trained on. Default: the settings'.")
@click.option("--by", type=click.Choice(["source", "cohort", "subfield"]), help="Split the rows.")
@click.option("--versus", metavar="MODEL", help="Give paired differences from this model.")
@click.option("--uptake", is_flag=True, help="Give each question set's share addressed; --versus then names a set.")
@click.option("--hypotheses", metavar="FILE|published", help="Decide these hypotheses on FILE.")
@format_option
def evaluate(
    file: Path | None,
    cohorts: Sequence[str],
    instrument: str | None,
    trained_on: str | None,
    by: str | None,
    versus: str | None,
    uptake: bool,
    hypotheses: str | None,
    style: str,
) -> None:
    """AUC, within-source AUC and Brier score with 95% intervals, for the study or for FILE.

    Go by the metrics that end in _no_controls. The bare ones are the published study's, with its controls.
    FILE has the columns cohort, source and addressed, and one column of probabilities per model.
    """
    from qforecast_assets.evaluation.hypotheses.registration import read_hypotheses
    from qforecast_assets.evaluation.hypotheses.verdicts import file_verdicts
    from qforecast_assets.evaluation.metrics.evaluation import evaluate_file, evaluate_study, select_results
    from qforecast_assets.evaluation.metrics.score_file import read_scores
    from qforecast_assets.evaluation.metrics.uptake import uptake_table
    from qforecast_assets.study.ledger.withdrawing import describe_withdrawals

    if (hypotheses and not file) or (uptake and file):
        raise click.UsageError("--hypotheses is for a FILE (a study uses `register`), and --uptake is for a study.")
    if file and hypotheses:
        rows = file_verdicts(read_hypotheses(hypotheses), read_scores(file))
    elif file:
        rows = evaluate_file(file, cohorts, by, versus)
    elif uptake:
        rows = uptake_table(select_results(open_study(), cohorts, instrument, None, True), versus or "generated")
    else:
        rows = evaluate_study(open_study(), cohorts, instrument, trained_on, by, versus)
    if not file:
        for line in describe_withdrawals(open_study()):
            say(line)
    print_frame(rows, style)


@click.command()
@click.argument("file", type=Path, required=False)
@click.option("--judge", metavar="local|openai:MODEL|same", help="Judge a sample again. `same` bypasses the cache.")
@click.option("--instrument", help="Whose labels to sample. Default: the settings' retrieval label.")
@click.option("--sample", "size", type=click.IntRange(2, 5000), default=120, show_default=True)
@format_option
def agreement(file: Path | None, judge: str | None, instrument: str | None, size: int, style: str) -> None:
    """Cohen's kappa between the study's instruments, with a second judge, or between the raters of FILE.

    FILE has the column item_id, and one column of true and false per rater.
    """
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.evaluation.metrics.agreement import agreement_between, file_agreement, study_agreement
    from qforecast_assets.outcomes.second_opinion import judge_again
    from qforecast_assets.study.instruments import labelled_instrument
    from qforecast_assets.study.settings import validate_choice

    if file:
        rows = file_agreement(file)
    elif judge:
        study = open_study()
        choice = study.settings.judge if judge == "same" else validate_choice(judge, "local")
        rows = agreement_between(judge_again(study, labelled_instrument(study, instrument), choice, size))
    else:
        rows = study_agreement(open_study())
    if rows.is_empty():
        raise QforecastError("No two raters share a question. `--judge` gets a second opinion on a sample.")
    print_frame(rows, style)
