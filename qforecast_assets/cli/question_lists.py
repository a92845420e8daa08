"""Problems, themes, their map and the papers that match them, for a terminal or a spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from qforecast_assets.cli.printing import wrapped
from qforecast_assets.forecasting.questions.problems.identity import RECENT_YEARS
from qforecast_assets.reporting.attention.paths import (
    MEANING,
    SUPERSEDED,
    Row,
    counted,
    course_words,
    outlook_words,
    path_words,
    seen_words,
)
from qforecast_assets.reporting.attention.selection import Selection, view_of
from qforecast_assets.reporting.attention.variety import leading_themes
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.cohort import CENSUS, THEMES

SHOWN_QUESTIONS, SHOWN_PAPERS, SHOWN_PROBLEMS, SHOWN_IN_AN_AREA = 10, 3, 2, 4
SHOWN_THEMES, SHOWN_NAMES = 5, 8
HEADINGS = {
    "emerging": "Emerging: its share has grown and is expected to stay above what it was",
    "rising": "Rising",
    "unclear": "Neither clearly rising nor fading",
    "fading": "Fading",
    "neglected": "Neglected: raised by many groups, for the papers that there are on it",
    "recent": f"Recent: raised only, or unusually often, in the last {RECENT_YEARS} years",
}
EARLIER_CENSUS = (
    "This census was sealed by an earlier version, which did not group statements into shared problems. "
    "A new cutoff does."
)


def forecast_lines(row: Row) -> list[str]:
    """The path, what it comes to, and the query that it is counted by."""
    caution = row["coverage"] if row["coverage"] != row["withheld"] else None
    query = row["query"] and f"Query: {row['query']}"
    return list(filter(None, [path_words(row), outlook_words(row), caution, query]))


def raised_words(row: Row) -> str:
    if not row.get("papers"):
        return ""
    who = f"{counted(row['groups'], 'group')} in " * (row["papers"] > 1) + counted(row["papers"], "paper")
    when = f" {'since' if row['papers'] > 1 else 'in'} {row['since']}" if row["since"] else ""
    related = row.get("related_evidence") and f"{len(row['related_evidence'])} more only related"
    neglect = row["neglected"] and f"neglected, with {counted(row['subject_papers'], 'paper')} on its subject"
    return "; ".join(filter(None, [f"Raised by {who}{when}", related, course_words(row), neglect]))


def paper_line(paper: Row) -> str:
    return f"{paper['published']}  {plain(paper['title'] or 'Untitled')}  {paper['url'] or paper['paper_id']}"


def people_lines(row: Row) -> list[str]:
    authors = ", ".join(f"{plain(one['author'])} ({one['papers']})" for one in row["authors"])
    papers = [f"  {paper_line(paper)}" for paper in row["latest_papers"][:SHOWN_PAPERS]]
    return [authors and f"Most active, by papers: {authors}", *(["Latest papers:", *papers] if papers else [])]


def entry(row: Row, details: list[str]) -> list[str]:
    return [f"  {plain(row['question'])}", *(f"      {detail}" for detail in details if detail), ""]


def area_words(row: Row) -> str:
    return f"Area: {plain(row['area'])}" if row["area"] else ""


def question_lines(row: Row, in_full: bool = False) -> list[str]:
    details = [". ".join(filter(None, [raised_words(row), area_words(row)])), *forecast_lines(row), seen_words(row)]
    if in_full:
        details += [*map(plain, (row["reasons"] or [])[:1]), *people_lines(row)]
    return entry(row, details)


def theme_lines(row: Row, in_full: bool = False) -> list[str]:
    problems = row["problems"][: SHOWN_QUESTIONS if in_full else SHOWN_PROBLEMS]
    details = [area_words(row), *forecast_lines(row), seen_words(row)]
    details += [f"Problem: {plain(problem['question'])}" for problem in problems]
    return entry(row, details + people_lines(row) if in_full else details)


def section(heading: str, rows: pl.DataFrame, limit: int, lines_of: Callable[[Row], list[str]]) -> list[str]:
    count = f"{limit} of {len(rows):,}" if len(rows) > limit else len(rows)
    lines = [line for row in rows.head(limit).to_dicts() for line in lines_of(row)]
    return [f"{heading} ({count})", "", *lines] if lines else []


def opening(found: Selection) -> list[str]:
    first = found.rows.row(0, named=True)
    state = "sealed" if first["sealed"] else "not sealed"
    among = "" if first["question_set"] in (CENSUS, THEMES) else f" in the set {first['question_set']}"
    lines = [f"{found}{among} at {first['cutoff']} ({state})."]
    if first["superseded"]:
        lines.append(f"{SUPERSEDED} `qforecast run` forecasts the study's own cohorts anew.")
    if first["question_set"] == CENSUS and first["rank"] is None:
        lines.append(EARLIER_CENSUS)
    return [*lines, ""]


def views_line(rows: pl.DataFrame, names: Sequence[str], in_full: bool) -> str:
    views = ", ".join(f"--only {name} ({len(view_of(rows, name)):,})" for name in names)
    return f"Views of this list: {views}." + " --details says who works on each." * (not in_full)


def as_lists(found: Selection, only: str | None, limit: int | None, in_full: bool) -> str:
    if found.why_empty:
        return wrapped([found.why_empty])
    show = partial(section, limit=limit or SHOWN_QUESTIONS, lines_of=partial(question_lines, in_full=in_full))
    rows, lines = found.rows, opening(found)
    if only or rows["question_set"][0] != CENSUS:
        lines += show(HEADINGS[only] if only else "Likeliest to rise first", rows)
    else:
        shared, lone = rows.filter(pl.col("groups") > 1), rows.filter(pl.col("groups").fill_null(1) <= 1)
        lines += show("Shared problems, those that most groups raise first", shared)
        if found.scope or len(shared) < (limit or SHOWN_QUESTIONS):
            lines += show("Raised by one group", lone)
        elif len(lone):
            lines += [f"Below these come {len(lone):,} that one group raises. Give a topic to find them."]
    if not only:
        lines.append(views_line(rows, ["recent", "rising", "fading", "neglected"], in_full))
    return wrapped(lines if rows["superseded"][0] else [*lines, MEANING])


def theme_names(themes: Selection, view: str, count: int) -> str:
    """A view in one line, or why it is empty."""
    found = themes.view(view)
    names = "; ".join(map(plain, leading_themes(found.rows, count)["question"]))
    return found.why_empty or f"{view.capitalize()} themes ({len(found.rows):,}): {names}"


def named_first(themes: pl.DataFrame) -> pl.DataFrame:
    """So that the entries are those of the line of names above them."""
    return pl.concat([leading_themes(themes, SHOWN_NAMES), themes]).unique(
        "question_id", keep="first", maintain_order=True
    )


def as_theme_lists(found: Selection, only: str | None, limit: int | None, in_full: bool) -> str:
    if found.why_empty:
        return wrapped([found.why_empty])
    limit = limit or (SHOWN_QUESTIONS if only else SHOWN_THEMES)
    show = partial(section, limit=limit, lines_of=partial(theme_lines, in_full=in_full))
    rows, lines = found.rows, opening(found)
    if only:
        return wrapped([*lines, *show(HEADINGS[only], rows), MEANING])
    emerging, fading = view_of(rows, "emerging"), view_of(rows, "fading")
    others = rows.filter(~pl.col("emerging"), ~pl.col("fading"))
    lines += [theme_names(found, "emerging", SHOWN_NAMES), theme_names(found, "fading", SHOWN_NAMES), ""]
    for view, some in (("emerging", emerging), ("fading", fading)):
        lines += show(HEADINGS[view], some if found.scope else named_first(some))
    # A small field may have hardly any theme that moves.
    if found.scope or len(emerging) < limit:
        lines += show("Neither emerging nor fading, by their latest growth", others)
    elif len(others):
        lines += [f"{len(others):,} more are neither. Give a topic to find them."]
    return wrapped([*lines, views_line(rows, ["emerging", "rising", "fading"], in_full), MEANING])


def as_map(areas: pl.DataFrame, limit: int | None) -> str:
    has_enough = not limit and areas["shared_problems"].sum() >= len(areas)
    limit = limit or SHOWN_IN_AN_AREA
    lines = [f"{counted(len(areas), 'area')} at {areas['cutoff'][0]}."]
    for row in areas.to_dicts():
        sizes = f"{counted(row['shared_problems'], 'shared problem')}, {counted(len(row['themes']), 'theme')}"
        lines += ["", f"{plain(row['area'])} ({sizes})"]
        # What one group asks says little of an area, unless there is little else.
        problems = row["problems"][: min(limit, row["shared_problems"]) if has_enough else limit]
        lines += [f"  {plain(one['question'])} ({counted(one['groups'], 'group')})" for one in problems]
        if themes := row["themes"][: 2 * limit]:
            lines.append(f"  Themes: {'; '.join(plain(one['question']) for one in themes)}")
    return wrapped([*lines, "", "`qforecast questions --area NAME` and `themes --area NAME` give their forecasts."])


def listed(column: str, field: str, separator: str = " ") -> pl.Expr:
    values = pl.col(column).list.eval(pl.element().struct.field(field))
    return values.list.unique(maintain_order=True).list.join(separator)


def flattened(rows: pl.DataFrame) -> pl.DataFrame:
    """With text in place of each list. The yearly counts are left out."""
    texts = {
        "reasons": pl.col("reasons").list.join(" "),
        "evidence": listed("evidence", "paper_id"),
        "related_evidence": listed("related_evidence", "paper_id"),
        "authors": listed("authors", "author", "; "),
        "latest_papers": listed("latest_papers", "paper_id"),
        "problems": listed("problems", "question_id"),
        "themes": listed("themes", "question", "; "),
    }
    return rows.with_columns(text for name, text in texts.items() if name in rows.columns).drop("^.*_by_year$")


def as_watch_list(rows: pl.DataFrame, limit: int | None) -> str:
    active, limit = rows.filter(pl.col("new_papers") > 0), limit or SHOWN_QUESTIONS
    lines = [
        f"{len(active):,} of {counted(len(rows), 'question')} of {rows['cutoff'][0]}/{rows['question_set'][0]} have "
        "later papers that match them. This stores no label and decides no claim. “Now” is as of the cutoff.",
        "",
    ]
    for row in active.head(limit).to_dicts():
        newest = [f"  {paper_line(paper)}" for paper in row["papers"][:SHOWN_PAPERS]]
        lines += entry(row, [*forecast_lines(row), f"{counted(row['new_papers'], 'paper')} since:", *newest])
    if len(active) > limit:
        lines += [f"{len(active) - limit:,} more: use --limit, --topic or --format csv."]
    return wrapped(lines).rstrip()


def flat_papers(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("new_papers") > 0).explode("papers").unnest("papers")
