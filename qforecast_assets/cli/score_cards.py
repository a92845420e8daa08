"""Scores for a terminal or a spreadsheet."""

from typing import Any

import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.printing import wrapped
from qforecast_assets.cli.question_lists import forecast_lines
from qforecast_assets.evaluation.verdict.stage import Verdict
from qforecast_assets.reporting.attention.paths import outlook_words, path_words, with_paths
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE
from qforecast_assets.study.settings import GROWTH


def heading(scores: pl.DataFrame) -> str:
    row = scores.row(0, named=True)
    cohorts = ", ".join(map(str, row["training_cutoffs"]))
    text = f"{row['model']} as of {row['as_of']}, trained on {row['trained_on']} labels of {cohorts}."
    if not cohorts:
        text = f"As of {row['as_of']}."
    if row["stale"]:
        text += f"\nThe corpus is stale: it ends on {row['corpus_through']}, and so does the past window."
    return text


def verdicts_on(study: Study, scores: pl.DataFrame) -> list[Verdict]:
    """On each outcome that one of the questions got a probability of."""
    forecasts = {"rising_probability": (ATTENTION, GROWTH), "probability": (UPTAKE, scores["model"][0])}
    given = [forecast for column, forecast in forecasts.items() if column in scores.columns and scores[column].count()]
    return [study.verdict(outcome, model=model) for outcome, model in given]


def flattened(scores: pl.DataFrame) -> pl.DataFrame:
    paper = pl.element().struct
    cited = pl.format("{} ({})", paper.field("title"), pl.coalesce(paper.field("url"), paper.field("paper_id")))
    return scores.drop("near_per_year", "share_per_year", "^.*_by_year$").with_columns(
        pl.col("^(rising_)?reasons$").list.join("; "),
        pl.col("nearest_papers").list.eval(cited).list.join("; "),
        pl.col("training_cutoffs").cast(pl.List(pl.String)).list.join(" "),
    )


def as_forecasts(scores: pl.DataFrame) -> list[dict[str, Any]]:
    """Each question's attention forecast, named as in a list of questions. Empty for one that has none to show."""
    if "rising_probability" not in scores.columns:
        return [{} for _ in range(len(scores))]
    rows = with_paths(scores.with_columns(probability="rising_probability", reasons="rising_reasons")).to_dicts()
    return [row if row["query"] or row["withheld"] else {} for row in rows]


def as_table(scores: pl.DataFrame) -> pl.DataFrame:
    """For more questions than cards would suit."""
    rows = flattened(scores)
    if any(forecasts := as_forecasts(scores)):
        words = [
            (path_words(row) if row["withheld"] is None else outlook_words(row)) if row else None for row in forecasts
        ]
        rows = rows.with_columns(attention=pl.Series(words, dtype=pl.String))
    forecast = "^probability.*$", "^rising_probability$", "^attention$", "^query$"
    return rows.select("question_id", *forecast, "subfield", "doubt", "unusual", "reasons")


def attention_lines(row: dict[str, Any]) -> list[str]:
    if not row:
        return []
    first, *others = forecast_lines(row)
    return [f"  Attention: {first}", *(f"    {line}" for line in [*others, *map(plain, row["reasons"] or [])])]


def uptake_lines(row: dict[str, Any]) -> list[str]:
    if row["probability"] is None:
        return []
    source = f"source {row['source']}" if row["source"] else "no source given"
    interval = f"95% interval {row['probability_low']:.2f} to {row['probability_high']:.2f}"
    lines = [f"  Probability of uptake: {row['probability']:.2f} ({interval}; {row['subfield']}, {source})"]
    if row["unusual"]:
        lines.append(f"  Unlike the training set, so take this loosely: {row['unusual']}.")
    if row["reasons"]:
        lines += ["  Why:", *(f"    {plain(reason)}" for reason in row["reasons"])]
    return lines


def as_cards(scores: pl.DataFrame) -> str:
    lines = []
    for row, forecast in zip(scores.to_dicts(), as_forecasts(scores), strict=True):
        lines += ["", plain(row["question"]), "", *attention_lines(forecast)]
        if row["doubt"]:
            lines.append(f"  No confident score: {row['doubt']}.")
            continue
        lines += uptake_lines(row)
        # That trend is counted in another way, and could contradict the path.
        if not forecast.get("query"):
            lines.append(f"  Topic trend: {row['trend']}")
        if row["nearest_papers"]:
            lines.append("  Nearest past papers:")
        for paper in row["nearest_papers"]:
            lines.append(f"    {plain(paper['title'])} ({paper['published'].year})")
            lines.append(f"      {paper['url'] or paper['paper_id']}")
    return wrapped(lines)
