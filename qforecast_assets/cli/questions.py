"""Other people's questions: import and score."""

import os
from pathlib import Path
from typing import Any

import click

from qforecast_assets.cli.options import format_option, open_study, say
from qforecast_assets.cli.printing import print_frame, print_verdicts

MOST_CARDS = 5


@click.command("import")
@click.argument("source", metavar="FILE|FOLDER|published")
@click.option("--name", help="Of the question set, or `census` for forecasts of ours. Default: the file's name.")
@click.option("--instrument", help="Who made the file's labels, such as gpt-4o.")
@click.option("--cutoff", metavar="DATE", help="For rows that give none.")
@click.option("--horizon-years", type=click.IntRange(1, 50), help="Of the file's labels, if it has no window_end.")
@click.option("--forecast", "forecasts", multiple=True, metavar="COLUMN", help="Seal this column as a forecast.")
@click.option("--outcome", metavar="uptake|attention", help="What the file's probabilities are of. Default: uptake.")
@click.option("--train", is_flag=True, help="Let the labels that the study makes for this set train later cutoffs.")
def import_(source: str, **options: Any) -> None:
    """Add a question set with any labels or forecasts, seal forecasts of the study's questions, or adopt a bundle."""
    click.echo("\n".join(open_study().import_questions(source, **options)["done"]))


@click.command()
@click.argument("questions", metavar="FILE|TEXT")
@click.option("--as-of", metavar="DATE", help="Default: the corpus's last complete day.")
@click.option("--model", help="Default: v6, or v6_offline with lsa; v5 or v4 if the labels search subfields.")
@click.option("--allow-stale", is_flag=True, help="Allow a day later than the corpus.")
@click.option("--subfield", help="For questions that give none. Default: inferred.")
@click.option("--source", help="For questions that give none. Default: scored without a source term.")
@click.option("--query", help="Which papers count towards attention. Default: made from the question.")
@format_option
def score(questions: str, style: str, **options: Any) -> None:
    """Where a question stands, whether attention to it will rise, and whether later papers take it up."""
    from qforecast_assets.cli.score_cards import TOO_SHORT, as_cards, as_table, flattened, heading, verdicts_on
    from qforecast_assets.common.reading.reader import READERS, format_of

    is_file = os.path.exists(questions) or format_of(Path(questions)) in READERS  # noqa: PTH110
    scores = open_study().score(Path(questions) if is_file else questions, **options)
    (click.echo if style == "text" else say)(heading(scores))
    if style == "text" and len(scores) <= MOST_CARDS:
        click.echo(as_cards(scores))
    elif style == "text":
        print_frame(as_table(scores))
        click.echo("`--format csv` also has each one's problem, query, papers, intervals and reasons.")
    else:
        print_frame(scores if style == "json" else flattened(scores), style)
    if scores["too_short"].any() and (style != "text" or len(scores) > MOST_CARDS):
        (click.echo if style == "text" else say)(f"{TOO_SHORT} {scores['too_short'].sum()} of these are short.")
    print_verdicts(verdicts_on(open_study(), scores), style)
