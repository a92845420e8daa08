"""Open questions, and the papers near them, for a terminal or a spreadsheet."""

from typing import Any

import polars as pl

from qforecast_assets.cli.printing import wrapped
from qforecast_assets.reporting.report.latex import plain

SHOWN_QUESTIONS, SHOWN_PAPERS = 10, 3
HEADINGS = {
    "rising": "Rising: likely to gain in their share of the field's papers",
    "unclear": "Too close to call",
    "fading": "Fading: likely to lose",
    "neglected": "Neglected: raised by several groups, with few papers close to them",
    "unforecast": "No forecast: too few similar past papers, or too few years of papers to train on",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def forecast_words(probability: float, row: dict[str, Any]) -> str:
    share = f"{row['ratio']:.1f} times its past share (80% interval {row['ratio_low']:.1f} to {row['ratio_high']:.1f})"
    return f"{min(max(probability, 0.01), 0.99):.0%} likely to rise; expect {share}"


def question_lines(row: dict[str, Any], with_reasons: bool) -> list[str]:
    facts = [] if row["probability"] is None else [forecast_words(row["probability"], row)]
    if row["papers"]:
        facts.append(
            f"raised by {counted(row['papers'], 'paper')}" + (f" since {row['since']}" if row["since"] else "")
        )
    if row["seen_ratio"] is not None:
        facts.append(f"it {'came to' if row['closed'] else 'stands so far at'} {row['seen_ratio']:.1f} times")
    details = ["; ".join(facts), *map(plain, (row["reasons"] or [])[: 2 * with_reasons])]
    return [f"  {plain(row['question'])}", *(f"      {detail}" for detail in details if detail)]


def as_lists(rows: pl.DataFrame, topic: str | None, only: str | None, limit: int | None) -> str:
    about = f" on {topic!r}" if topic else ""
    if rows.is_empty():
        return wrapped([f"No open question{about} was found."])
    first, limit = rows.row(0, named=True), limit or SHOWN_QUESTIONS
    state = "sealed" if first["sealed"] else "not sealed"
    lines = [
        f"{counted(len(rows), 'open question')}{about} in the set {first['question_set']} "
        f"at {first['cutoff']} ({state})."
    ]
    lists = {
        "rising": rows.filter(outlook="rising"),
        "unclear": rows.filter(outlook="unclear"),
        "fading": rows.filter(outlook="fading").reverse(),
        "neglected": rows.filter("neglected").sort("groups", descending=True, maintain_order=True),
        "unforecast": rows.filter(pl.col("outlook").is_null(), ~pl.col("neglected")),
    }
    for name, listed in lists.items():
        if len(listed) and only in (None, name):
            count = f"{limit} of {len(listed):,}" if len(listed) > limit else len(listed)
            lines += ["", f"{HEADINGS[name]} ({count})", ""]
            lines += [line for row in listed.head(limit).to_dicts() for line in question_lines(row, bool(topic))]
    return wrapped(lines)


def flat_questions(rows: pl.DataFrame) -> pl.DataFrame:
    sources = pl.col("evidence").list.eval(pl.element().struct.field("paper_id")).list.unique(maintain_order=True)
    return rows.with_columns(pl.col("reasons").list.join(" "), evidence=sources.list.join(" "))


def as_watch_list(rows: pl.DataFrame, limit: int | None) -> str:
    if rows.is_empty():
        return "No such question was sealed."
    active, limit = rows.filter(pl.col("new_papers") > 0), limit or SHOWN_QUESTIONS
    lines = [
        f"{len(active):,} of {counted(len(rows), 'question')} of {rows['cutoff'][0]}/{rows['question_set'][0]} have "
        "later papers near them. This stores no label and decides no claim."
    ]
    for row in active.head(limit).to_dicts():
        sealed = "" if row["probability"] is None else f"; sealed probability of rising {row['probability']:.2f}"
        lines += ["", f"  {plain(row['question'])}", f"      {counted(row['new_papers'], 'paper')} since{sealed}"]
        newest = row["papers"][:SHOWN_PAPERS]
        lines += [f"      {p['published']}  {plain(p['title'])}  {p['url'] or p['paper_id']}" for p in newest]
    if len(active) > limit:
        lines += ["", f"{len(active) - limit:,} more: use --limit, --topic or --format csv."]
    return wrapped(lines)


def flat_papers(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("new_papers") > 0).explode("papers").unnest("papers")
