"""A field's problems and themes: questions, themes, map, watch and brief."""

from pathlib import Path
from typing import Any

import click

from qforecast_assets.cli.options import format_option, open_folder, open_study
from qforecast_assets.cli.printing import print_frame, print_verdicts

limit_option = click.option(
    "--limit",
    type=click.IntRange(1),
    help="Items in each list. Default: the first few, or all with --format.",
)
cutoff_option = click.option("--cutoff", metavar="DATE|YEAR|latest", help="Default: the latest that is sealed.")
area_option = click.option("--area", metavar="NAME", help="Only this area's. `map` lists the areas.")
details_option = click.option("--details", is_flag=True, help="Say who works on each, as a TOPIC does.")


def print_verdict_on(rows: Any, style: str) -> None:
    """If any of these questions has a forecast."""
    from qforecast_assets.study.settings import GROWTH

    if rows["probability"].count():
        print_verdicts([open_study().verdict("attention", model=GROWTH, question_set=rows["question_set"][0])], style)


def say_if_simulated(rows: Any, style: str) -> None:
    if len(rows) and open_folder().field.simulated:
        click.echo("The papers are simulated.", err=style != "text")


def print_items(rows: Any, limit: int | None, style: str) -> None:
    from qforecast_assets.cli.question_lists import flattened

    print_frame((rows if style == "json" else flattened(rows))[:limit], style)


@click.command("questions")
@click.argument("topic", required=False)
@cutoff_option
@area_option
@click.option("--subfield", help="Only this subfield's.")
@click.option("--only", "outlook", type=click.Choice(["rising", "unclear", "fading", "neglected", "recent"]))
@click.option("--set", "question_set", default="census", show_default=True)
@details_option
@limit_option
@format_option
def open_questions(topic: str | None, details: bool, limit: int | None, style: str, **options: Any) -> None:
    """List the open problems that most groups raise, on a topic or all, each with its forecast."""
    from qforecast_assets.cli.question_lists import as_lists
    from qforecast_assets.reporting.attention.listing import list_questions

    found = list_questions(open_folder(), topic, **options)
    say_if_simulated(found.rows, style)
    if style == "text":
        click.echo(as_lists(found, options["outlook"], limit, details or bool(topic)))
    else:
        print_items(found.frame(), limit, style)
    print_verdict_on(found.rows, style)


@click.command()
@click.argument("topic", required=False)
@cutoff_option
@area_option
@click.option("--only", "outlook", type=click.Choice(["emerging", "rising", "unclear", "fading"]))
@details_option
@limit_option
@format_option
def themes(topic: str | None, details: bool, limit: int | None, style: str, **options: Any) -> None:
    """List the themes that are emerging or fading, each with its forecast and its problems."""
    from qforecast_assets.cli.question_lists import as_theme_lists
    from qforecast_assets.reporting.attention.listing import list_themes

    found = list_themes(open_folder(), topic, **options)
    say_if_simulated(found.rows, style)
    if style == "text":
        click.echo(as_theme_lists(found, options["outlook"], limit, details or bool(topic)))
    else:
        print_items(found.frame(), limit, style)
    print_verdict_on(found.rows, style)


@click.command("map")
@cutoff_option
@click.option("--limit", type=click.IntRange(1), help="Problems in each area of the text. Default: 4.")
@format_option
def field_map(cutoff: str | None, limit: int | None, style: str) -> None:
    """Show the field's areas, each with its problems and themes."""
    from qforecast_assets.cli.question_lists import as_map
    from qforecast_assets.reporting.attention.listing import map_at

    areas = map_at(open_folder(), cutoff)
    say_if_simulated(areas.rows, style)
    if style == "text":
        click.echo(areas.why_empty or as_map(areas.rows, limit))
    else:
        print_items(areas.frame(), None, style)


@click.command()
@click.argument("cohort", metavar="[CUTOFF[/SET]]", required=False)
@click.option("--topic", help="Only the questions on this topic.")
@limit_option
@format_option
def watch(cohort: str | None, topic: str | None, limit: int | None, style: str) -> None:
    """Show the papers since its cutoff that match each sealed question. No label is stored."""
    from qforecast_assets.cli.question_lists import as_watch_list, flat_papers
    from qforecast_assets.reporting.attention.watching import watch_cohort, why_no_papers

    found = watch_cohort(study := open_folder(), cohort, topic)
    rows = found.rows
    say_if_simulated(rows, style)
    why_empty = found.why_empty or (None if rows["new_papers"].sum() else why_no_papers(study, rows))
    if style != "text":
        print_frame(rows[:limit] if style == "json" else flat_papers(rows[:limit]), style)
    elif len(rows):
        click.echo(as_watch_list(rows, limit))
    if why_empty:
        click.echo(why_empty, err=style != "text")
    print_verdict_on(rows, style)


@click.command()
@click.argument("topic", required=False)
@click.option("--out", type=Path, default="brief.md", show_default=True, help="A .md or .docx file.")
@cutoff_option
def brief(topic: str | None, **options: Any) -> None:
    """Write two or three pages on the field or a topic, to edit and hand on. It needs no language model."""
    click.echo(open_study().brief(topic, **options))
