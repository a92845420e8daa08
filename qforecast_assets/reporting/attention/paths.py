"""An attention forecast as a path, from today's share of the field's papers to the expected one, and its words."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from qforecast_assets.forecasting.questions.problems.identity import DROPPED, GROWING, NEW
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, NOW_YEARS
from qforecast_assets.targets.attention.near40 import NEAR40

Row = Mapping[str, Any]
# A path is called rising, or fading, from this chance that it ends so.
LIKELY = 0.6
# Where that quantile of a logistic lies, on the way from its median to the end of its 80% interval.
TOWARDS_HIGH = math.log(LIKELY / (1 - LIKELY)) / math.log(9)
# An expected share is growth from this multiple of today's.
GROWS = 1.05
# Two shares that differ by less than this part are not called up or down.
MUCH_THE_SAME = 0.1
OUTLOOK_WORDS = {"rising": "Rising", "fading": "Fading", "unclear": "Neither clearly rising nor fading"}
# "Growing" alone would read as a word about the path.
COURSES = {NEW: "newly raised", GROWING: "raised more and more", DROPPED: "no longer raised"}
MEANING = (
    f"“Now” is the last {NOW_YEARS} years. To rise is to end above both the share now and the long-run share, "
    "and to fade is to end below both."
)
SUPERSEDED = f"This forecast was sealed under {NEAR40}, a count that was found faulty and is superseded."


def with_paths(rows: pl.DataFrame, probability: str = "probability") -> pl.DataFrame:
    """Rows with past shares and forecast ratios gain the expected share, its 80% interval, and the `outlook`."""
    shares = "share_now", "share_past"
    ratios = {"share_expected": "ratio", "share_low": "ratio_low", "share_high": "ratio_high"}
    rows = rows.with_columns(**{name: pl.max_horizontal(shares) * pl.col(ratio) for name, ratio in ratios.items()})
    expected = pl.col("share_expected")
    likely_below = expected * (pl.col("share_high") / expected).fill_nan(1) ** TOWARDS_HIGH
    return rows.with_columns(
        outlook=pl.when(pl.col(probability) >= LIKELY, expected > pl.max_horizontal(shares))
        .then(pl.lit("rising"))
        .when(likely_below < pl.min_horizontal(shares))
        .then(pl.lit("fading"))
        .when(expected.is_not_null())
        .then(pl.lit("unclear"))
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """To two figures, with no exponent and no sign."""
    value = float(f"{100 * min(share, 1):.2g}")
    return f"{value:.{max(0, 1 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def yearly_papers(row: Row) -> str:
    yearly = row["matches_now"] / NOW_YEARS
    return f"{yearly:,.0f}" if yearly >= 10 else f"{yearly:g}"


def before_words(row: Row) -> str:
    """Where a theme that moves has come from: its share in the rest of the past window."""
    before = row.get("share_before")
    if before is None or not (row["emerging"] or row["fading"]):
        return ""
    if math.isclose(before, row["share_now"], rel_tol=MUCH_THE_SAME):
        return "much as before"
    return f"{'up' if row['share_now'] > before else 'down'} from {percent(before)}%"


def only_leans(row: Row) -> bool:
    """It is called rising or fading, yet its 80% interval holds today's share."""
    return row["outlook"] in ("rising", "fading") and row["share_low"] <= row["share_now"] <= row["share_high"]


def direction_words(row: Row) -> str:
    """An emerging theme that is not forecast to rise is emerging for the part of its path that is past."""
    if only_leans(row):
        return f"Leans towards {row['outlook']}"
    if row["outlook"] == "unclear" and row.get("fading"):
        return "Has shrunk, and may level off"
    if row["outlook"] != "unclear" or not row.get("emerging"):
        return OUTLOOK_WORDS[row["outlook"]]
    if row["falls_back"]:
        return "Has grown, but may fall back part of the way"
    return (
        f"Has grown, and {'may grow further' if row['share_expected'] > GROWS * row['share_now'] else 'may level off'}"
    )


def path_words(row: Row) -> str:
    """Such as "0.40% of papers now, 12 a year; expect 0.90% (80%: 0.50 to 1.6)". Empty without a real count."""
    if row["share_now"] is None or row.get("matches_past", FEWEST_MATCHES) < FEWEST_MATCHES:
        return ""
    now = f"{percent(row['share_now'])}% of papers now, {yearly_papers(row)} a year"
    if before := before_words(row):
        now += f", {before}"
    if row["share_expected"] is None:
        return now
    expected, low, high = (percent(row[f"share_{name}"]) for name in ("expected", "low", "high"))
    return f"{now}; expect {expected}% (80%: {low} to {high})"


def outlook_words(row: Row) -> str:
    """What the path comes to, or why there is none."""
    if row["probability"] is None:
        return f"No forecast. {row['withheld'] or ''}".strip()
    shown = min(max(row["probability"], 0.01), 0.99)
    chance = (
        f"{'under ' * (row['probability'] < shown)}{'over ' * (row['probability'] > shown)}{shown:.0%} likely to rise"
    )
    if row.get("superseded"):
        return f"Superseded: {chance} by the count {NEAR40}"
    return f"{direction_words(row)}; {chance}; long-run share {percent(row['share_past'])}%"


def course_words(row: Row) -> str:
    """How the raising of a shared problem has changed, if it has."""
    return COURSES.get(row["raised"], "") if row.get("raised") and row["groups"] > 1 else ""


def seen_words(row: Row) -> str:
    if row["share_after"] is None:
        return ""
    return f"It {'came to' if row['closed'] else 'stands so far at'} {percent(row['share_after'])}%"
