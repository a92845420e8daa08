"""What `run` and `demo` print at the end."""

import click
import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.options import say
from qforecast_assets.cli.printing import print_frame, print_tables, print_verdicts, wrapped
from qforecast_assets.cli.question_lists import entry, forecast_lines, question_lines, section
from qforecast_assets.evaluation.findings import Findings
from qforecast_assets.evaluation.metrics.stage import results_of, study_results
from qforecast_assets.evaluation.verdict.stage import leading_targets
from qforecast_assets.reporting.attention.items import attention_seals, items_of
from qforecast_assets.reporting.attention.listing import choose_cohort, view_of
from qforecast_assets.reporting.tables import Table, compared_sets, rate_tables, stored_tables
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.near40 import NEAR40


def print_outlook(study: StudyFolder, count: int = 3) -> None:
    """The leading problems and themes of the latest sealed census."""
    census = choose_cohort(study, None, CENSUS)
    if not attention_seals(study, census):
        return
    heading = f"The open problems that most groups raise at {census.cutoff}"
    lines = section(heading, items_of(study, census), count, question_lines)
    themes = Cohort(census.cutoff, THEMES)
    if attention_seals(study, themes) and not study.ledger.is_withdrawn(themes):
        rows = view_of(items_of(study, themes), "emerging")
        lines += section("Emerging themes", rows, count, lambda row: entry(row, forecast_lines(row)))
    if lines:
        click.echo(wrapped(["", *lines, "`qforecast questions [TOPIC]`, `themes` and `map` list the others."]))


def print_forecast(study: Study, count: int = 3) -> None:
    """The two ends of the latest forecast of uptake."""
    forecast, model = study.forecast(), study.verdict("uptake").model
    click.echo(f"\nThe likeliest and least likely to be taken up, as sealed at {forecast['cohort'][0]}:\n")
    print_frame(pl.concat([forecast.head(count), forecast.tail(count)]).select(model, "question"))


def print_results(study: StudyFolder, findings: Findings) -> None:
    for target in leading_targets():
        for results in results_of(study, target):
            print_tables(stored_tables(results, findings.metrics)[:1])
    found = [results for results in study_results(study, with_unforecast=True) if results.instrument.maker != NEAR40]
    print_tables(rate_tables(found, compared_sets(findings.uptake)))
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
            print_outlook(StudyFolder(study.path))
        if with_forecast:
            print_forecast(study)
    else:
        print_frame(findings.metrics.filter(pl.col("cutoff").is_null()).drop("cutoff"), style)
    if findings.notes:
        click.echo("\n".join(["", *findings.notes]), err=style != "text")
    if findings.metrics.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    print_verdicts(findings.trust, style)
