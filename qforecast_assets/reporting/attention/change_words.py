"""What changed since the previous forecast, in plain text."""

import polars as pl

from qforecast_assets.common.dates import years_between
from qforecast_assets.reporting.attention.changes import Changes
from qforecast_assets.reporting.attention.paths import Row, counted
from qforecast_assets.reporting.attention.variety import leading, leading_themes
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.cohort import CENSUS, THEMES

NAMED, ENOUGH_FOR_A_SHARE = 3, 20
IF_NEW = "More abstracts now put them in these words. The problems themselves may be old."
IF_DROPPED = "Recent abstracts do not call them open. That does not show that they are solved, or no longer studied."
NOT_COMPARABLE = "One of the two lists was made before statements were grouped, so they cannot be compared."


def change_paragraphs(changes: Changes) -> list[tuple[str, str]]:
    """Each with its heading."""
    faring = "The last forecast", how_it_fares(changes)
    if not changes.are_comparable:
        return [("Problems", NOT_COMPARABLE), faring]
    nothing_new = "No problem that several groups raise is clearly new."
    nothing_dropped = "No problem that several groups raised has clearly been dropped."
    return [
        ("New to the list", some_of(changes.new, "", IF_NEW) or nothing_new),
        ("Not raised lately", some_of(changes.dropped, " then", IF_DROPPED) or nothing_dropped),
        faring,
    ]


def some_of(problems: pl.DataFrame, when: str, meaning: str) -> str:
    named = [
        f"“{plain(row['question'])}” ({row['groups']} groups{when})" for row in leading(problems, NAMED).to_dicts()
    ]
    if not named:
        return ""
    lead = ", led by" if len(problems) > len(named) else ":"
    return f"{counted(len(problems), 'problem')}{lead} {'; '.join(named)}. {meaning}"


def how_it_fares(changes: Changes) -> str:
    rows = changes.forecast
    if rows.is_empty():
        return f"There is none to follow. {changes.withheld or 'Nothing on this subject was forecast then.'}"
    made = f"It was for {years_between(changes.previous, changes.window_end)}"
    made += "." if changes.is_prospective else ", from earlier papers only, but was not sealed in advance."
    if len(seen := rows.drop_nulls("seen_ratio")):
        return f"{made} {tally(seen)}"
    if changes.is_embargoed:
        return f"{made} It is under embargo, and is scored only when those papers are all in. {papers_since(changes)}"
    return f"{made} It has no count yet: `qforecast status` says why. {papers_since(changes)}"


def tally(rows: pl.DataFrame) -> str:
    """From the stored count. Each figure stands beside what all the items did."""
    rose, faded = pl.col("seen_ratio") > 1, pl.col("share_after") < pl.min_horizontal("share_now", "share_past")
    words = [] if rows["closed"].all() else ["Its window is still open, so this may change."]
    kinds = " and ".join(
        noun for name, noun in ((CENSUS, "problems"), (THEMES, "themes")) if name in rows["question_set"]
    )
    for outlook, verb, outcome in (("rising", "rose", rose), ("fading", "faded", faded)):
        called, share = rows.filter(outlook=outlook), rows.select(outcome.mean()).item()
        if len(called):
            hits = called.select(outcome.sum()).item()
            part = f"{hits / len(called):.0%}" if len(called) >= ENOUGH_FOR_A_SHARE else "too few to judge by"
            words.append(
                f"Of the {len(called):,} that it called {outlook}, {hits:,} {verb} ({part}), "
                f"against {share:.0%} of all {len(rows):,} {kinds} that it forecast."
            )
    if rows["outlook"].eq("unclear").all():
        words.append("It called nothing rising or fading.")
    return " ".join(words)


def papers_since(changes: Changes) -> str:
    """As `watch` shows them: papers, but no share and no score. The items are chosen by the forecast alone."""
    previous, words = changes.previous, []
    before = years_between(changes.since, previous)

    def counts(row: Row) -> str:
        return f"“{plain(row['question'])}”, {row['new_papers']:,} ({row['earlier_papers']:,})"

    for outlook in ("rising", "fading"):
        rows = changes.forecast.filter(outlook=outlook).sort("probability", descending=outlook == "rising")
        themes = rows.filter(question_set=THEMES)
        if len(rows):
            named = leading_themes(themes, NAMED) if len(themes) else leading(rows, NAMED)
            words.append(f"Called {outlook}: {'; '.join(map(counts, named.to_dicts()))}.")
    if not words:
        return "It called nothing rising or fading."
    span = years_between(previous, changes.through)
    key = f"These are numbers of papers in {span}, with {before} in brackets. The field’s size changes too."
    return " ".join([key, *words])
