"""What `run` and `demo` print at the end."""

import click
import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.options import say
from qforecast_assets.cli.printing import print_frame, print_tables, print_verdicts, wrapped
from qforecast_assets.cli.question_lists import question_lines
from qforecast_assets.evaluation.findings import Findings
from qforecast_assets.evaluation.metrics.stage import results_of, study_results
from qforecast_assets.evaluation.verdict.stage import leading_targets
from qforecast_assets.reporting.tables import Table, compared_sets, rate_tables, stored_tables
from qforecast_assets.study.folder import StudyFolder


def print_outlook(questions: pl.DataFrame, count: int = 3) -> None:
    """The two ends of the latest sealed census."""
    if len(ranked := questions.drop_nulls("probability")):
        ends = ranked.filter((pl.int_range(pl.len()) < count) | (pl.int_range(pl.len()) >= pl.len() - count))
        heading = (
            f"Of {len(questions):,} open questions at {questions['cutoff'][0]}, the likeliest and least likely to rise:"
        )
        lines = [line for row in ends.to_dicts() for line in question_lines(row, with_reasons=False)]
        click.echo(wrapped(["", heading, "", *lines, "", "`qforecast questions [TOPIC]` lists the others."]))


def print_forecast(study: Study, count: int = 3) -> None:
    """The two ends of the latest forecast of uptake."""
    forecast, model = study.forecast(), study.verdict("uptake").model
    click.echo(f"\nThe likeliest and least likely to be taken up, as sealed at {forecast['cohort'][0]}:\n")
    print_frame(pl.concat([forecast.head(count), forecast.tail(count)]).select(model, "question"))


def print_results(study: StudyFolder, findings: Findings) -> None:
    for target in leading_targets():
        for results in results_of(study, target):
            print_tables(stored_tables(results, findings.metrics)[:1])
    print_tables(rate_tables(study_results(study, with_unforecast=True), compared_sets(findings.uptake)))
    for title, rows in [
        ("Agreement between instruments", findings.agreement),
        ("Registered hypotheses", findings.verdicts.drop("claim", "instrument")),
    ]:
        print_tables([Table(title, "", rows.select(column for column in rows if column.count()))] if len(rows) else [])


def print_findings(study: Study, style: str = "text", with_forecast: bool = False) -> None:
    """The verdicts come last, where they stay on the screen."""
    findings = study.findings()
    if style == "text":
        print_results(StudyFolder(study.path), findings)
        if findings.has_census:
            print_outlook(study.questions())
        if with_forecast:
            print_forecast(study)
    else:
        print_frame(findings.metrics.filter(pl.col("cutoff").is_null()).drop("cutoff"), style)
    if findings.notes:
        click.echo("\n".join(["", *findings.notes]), err=style != "text")
    if findings.metrics.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    print_verdicts(findings.trust, style)
