"""What a brief says of one problem or theme."""

import math
import re
import textwrap

from qforecast_assets.forecasting.questions.problems.identity import DROPPED, GROWING
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.reporting.attention.paths import (
    Row,
    before_words,
    counted,
    direction_words,
    only_leans,
    percent,
    seen_words,
    yearly_papers,
)
from qforecast_assets.reporting.brief.document import Chart, Entry, Line, Words
from qforecast_assets.reporting.brief.path_chart import path_chart
from qforecast_assets.reporting.brief.reading import is_counted, misses_its_papers
from qforecast_assets.reporting.latex import plain
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, NOW_YEARS

AUTHORS, TITLE_CHARACTERS = 3, 140
FAR_APART = 0.25
OUTLOOKS = {"rising": "Forecast to rise.", "fading": "Forecast to fade.", "unclear": "No clear direction."}
# As "mRNA" and "r-process" show, a capital can change a name.
PLAIN_FIRST_LETTER = re.compile(r"^[a-z](?=[a-z]+\b)")


def entry_for(row: Row, horizon_years: int) -> Entry:
    texts = filter(None, [basis_words(row), authors_words(row)])
    lines = [path_line(row), *([Words(text)] for text in texts), *map(paper_line, row["reading"])]
    chart = None
    if is_counted(row):
        chart = Chart(path_chart(row, horizon_years), f"Share of papers by year. {shares_words(row)}")
    return Entry(PLAIN_FIRST_LETTER.sub(lambda letter: letter[0].upper(), plain(row["question"])), lines, chart)


def mention(row: Row, *facts: str) -> str:
    """An item in a list of names."""
    if row["papers"]:
        return f"“{plain(row['question'])}” ({', '.join([counted(row['groups'], 'group'), *facts])})"
    now = is_counted(row) and ", ".join(filter(None, [f"{percent(row['share_now'])}%", before_words(row)]))
    if now and row["falls_back"]:
        now += f", {percent(row['share_expected'])}% expected"
    return plain(row["question"]) + (f" ({now})" if now else "")


def shares_words(row: Row) -> str:
    if not is_counted(row):
        return ""
    now = f"{percent(row['share_now'])}% of papers now ({yearly_papers(row)} a year)"
    if before := before_words(row):
        now += f", {before}"
    if (latest := latest_year(row)) is not None:
        now += f", and {percent(latest)}% in the last year alone"
    if row["share_expected"] is None:
        return f"{now}."
    expected, low, high = (percent(row[f"share_{name}"]) for name in ("expected", "low", "high"))
    return f"{now}; {expected}% expected ({low} to {high}%)."


def latest_year(row: Row) -> float | None:
    """Its share, if that of "now" would mislead, as in a boom."""
    matches, papers = row["matches_by_year"][-1], row["papers_by_year"][-1]
    expected = row["share_now"] * papers
    is_apart = abs(matches - expected) > max(FAR_APART * expected, 2 * math.sqrt(expected))
    return matches / papers if is_apart else None


def path_line(row: Row) -> Line:
    if misses_its_papers(row):
        return [Words("Trend not measured.", bold=True), Words(" Papers word it in too many ways to be counted.")]
    why = row["coverage"] if row["outlook"] else row["withheld"]
    if not row["outlook"] and row["matches_past"] is not None and not is_counted(row):
        why = "Too few papers match its search."
    rest = [shares_words(row), seen_words(row) and f"{seen_words(row)}.", why]
    outlook = OUTLOOKS.get(row["outlook"], "No forecast.")
    if only_leans(row) or ((row.get("emerging") or row.get("fading")) and row["outlook"] == "unclear"):
        outlook = f"{direction_words(row)}."
    if row["outlook"] and row["papers"] and row["matches_now"] < FEWEST_MATCHES:
        outlook = "Too few papers to call a direction."
    return [Words(outlook, bold=True), Words(" ".join(["", *filter(None, rest)]))]


def basis_words(row: Row) -> str:
    """For a problem: who raises it, and the search that its share is of. A theme's name is its search."""
    if not row["papers"]:
        return ""
    when = f"{'since' if row['papers'] > 1 else 'in'} {row['since']}"
    course = {DROPPED: ", but not lately", GROWING: ", more and more often"}.get(row["raised"], "")
    raised = f"Raised by {counted(row['groups'], 'group')} {when}{course}."
    # Eight years' count favours old problems.
    if row["papers"] >= FEWEST_MATCHES and (yearly := row.get("raised_by_year")):
        raised += f" {sum(yearly[-NOW_YEARS:])} of their {row['papers']} papers are of the last {NOW_YEARS} years."
    if not is_counted(row):
        return raised
    groups = Query.parse(row["query"]).groups
    search = " with ".join(f"“{phrases[0]}”" for phrases in groups)
    others = ", or the like" * any(len(phrases) > 1 for phrases in groups)
    return f"{raised} Its share counts a search for {search}{others}."


def authors_words(row: Row) -> str:
    # One paper makes nobody the most active.
    active = [author for author in row["authors"] if author["papers"] > 1]
    names = ", ".join(
        plain(author["author"]) + f" ({author['papers']})" * bool(active)
        for author in (active or row["authors"])[:AUTHORS]
    )
    return names and f"{'Most papers, by author name' if active else 'Authors include'}: {names.rstrip('.')}."


def paper_line(paper: Row) -> Line:
    title = textwrap.shorten(plain(paper["title"]), TITLE_CHARACTERS, placeholder="…") or paper["paper_id"]
    return [Words(f"{paper['published'].year}: "), Words(title, url=paper["url"])]
