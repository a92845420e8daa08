"""A field's open questions: questions and watch."""

from typing import Any

import click

from qforecast_assets.cli.options import format_option, open_study
from qforecast_assets.cli.printing import print_frame, print_verdicts

limit_option = click.option(
    "--limit", type=click.IntRange(1), help="Questions in each list. Default: 10, or all with --format."
)


def print_verdict_on(rows: Any, style: str) -> None:
    """If any of these questions has a forecast."""
    from qforecast_assets.study.settings import GROWTH

    if rows["probability"].count():
        print_verdicts([open_study().verdict("attention", model=GROWTH, question_set=rows["question_set"][0])], style)


@click.command("questions")
@click.argument("topic", required=False)
@click.option("--cutoff", metavar="DATE|YEAR|latest", help="Default: the latest that is sealed.")
@click.option("--subfield", help="Only this subfield's.")
@click.option("--only", "outlook", type=click.Choice(["rising", "unclear", "fading", "neglected"]))
@click.option("--set", "question_set", default="census", show_default=True)
@limit_option
@format_option
def open_questions(topic: str | None, limit: int | None, style: str, **options: Any) -> None:
    """List the open questions, on a topic or all, as rising, fading or neglected."""
    from qforecast_assets.cli.question_lists import as_lists, flat_questions

    rows = open_study().questions(topic, **options)
    if style == "text":
        click.echo(as_lists(rows, topic, options["outlook"], limit))
    else:
        print_frame((rows if style == "json" else flat_questions(rows))[:limit], style)
    print_verdict_on(rows, style)


@click.command()
@click.argument("cohort", metavar="[CUTOFF[/SET]]", required=False)
@click.option("--topic", help="Only the questions on this topic.")
@limit_option
@format_option
def watch(cohort: str | None, topic: str | None, limit: int | None, style: str) -> None:
    """Show the papers that have appeared near each sealed question. No label is stored."""
    from qforecast_assets.cli.question_lists import as_watch_list, flat_papers

    rows = open_study().watch(cohort, topic=topic)
    if style == "text":
        click.echo(as_watch_list(rows, limit))
    else:
        print_frame(rows[:limit] if style == "json" else flat_papers(rows[:limit]), style)
    print_verdict_on(rows, style)
