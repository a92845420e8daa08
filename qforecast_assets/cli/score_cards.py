"""Scores for a terminal or a spreadsheet."""

import textwrap
from typing import Any

import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.printing import wrapped
from qforecast_assets.cli.question_lists import counted, forecast_lines
from qforecast_assets.evaluation.verdict.stage import Verdict
from qforecast_assets.exchange.scoring.problems import SAME
from qforecast_assets.forecasting.questions.key_phrases import is_telling
from qforecast_assets.reporting.attention.paths import outlook_words, path_words, with_paths
from qforecast_assets.reporting.attention.variety import words_of
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE
from qforecast_assets.study.settings import GROWTH

TOO_SHORT = "Uptake hardly tells short questions on familiar topics apart, so do not rank them by it."
QUESTION_CHARACTERS = 60
OF_ITS_PARTS = "The forecasts rest on those parts. They do not show that the question makes sense."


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
    forecasts = {"rising_probability": (ATTENTION, "rising_model"), "probability": (UPTAKE, "model")}
    given = [forecast for column, forecast in forecasts.items() if column in scores.columns and scores[column].count()]
    return [study.verdict(outcome, model=scores[named].drop_nulls()[0]) for outcome, named in given]


def flattened(scores: pl.DataFrame) -> pl.DataFrame:
    paper = pl.element().struct
    cited = pl.format("{} ({})", paper.field("title"), pl.coalesce(paper.field("url"), paper.field("paper_id")))
    return scores.drop("near_per_year", "share_per_year", "^.*_by_year$").with_columns(
        pl.col("^(rising_)?reasons$", "key_phrases").list.join("; "),
        pl.col("papers_on_it", "related_papers", "nearest_papers").list.eval(cited).list.join("; "),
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
    asked = pl.Series(
        "question", [textwrap.shorten(plain(text), QUESTION_CHARACTERS, placeholder="…") for text in rows["question"]]
    )
    rows = rows.select(
        "question_id", asked, "on_it", "^rising_probability$", "^probability$", "^attention$", "doubt", "unusual"
    )
    return rows.select(column.name for column in rows if column.count())


def left_out_of_query(row: dict[str, Any]) -> str:
    """The key phrases of which it has no word. The query of the problem that a question is has the right to."""
    if row["query"] == row["problem_query"]:
        return ""
    searched = words_of(row["query"])
    dropped = [phrase for phrase in row["key_phrases"] if is_telling(phrase) and searched.isdisjoint(words_of(phrase))]
    return " and ".join(f"'{plain(phrase)}'" for phrase in dropped)


def attention_lines(row: dict[str, Any]) -> list[str]:
    if not row:
        return []
    if row["rising_model"] == GROWTH or row["withheld"]:
        first, *others = forecast_lines(row)
    else:
        chance = "no forecast" if row["probability"] is None else f"{row['probability']:.0%} likely to rise"
        first, *others = f"{path_words(row)}; {chance} by {row['rising_model']}", f"Query: {row['query']}"
    if row["probability"] is not None and (dropped := left_out_of_query(row)):
        others.append(f"That leaves out {dropped}, so this forecast is for a wider subject.")
    return [f"  Attention: {first}", *(f"    {line}" for line in [*others, *map(plain, row["reasons"] or [])])]


def uptake_lines(row: dict[str, Any]) -> list[str]:
    if row["probability"] is None:
        return []
    source = f"source {row['source']}" if row["source"] else "no source given"
    interval = f"95% interval {row['probability_low']:.2f} to {row['probability_high']:.2f}"
    lines = [f"  Probability of uptake: {row['probability']:.2f} ({interval}; {row['subfield']}, {source})"]
    if row["too_short"]:
        # Reasons for a number that says so little would lend it weight.
        return [f"  {TOO_SHORT}", *lines]
    if row["unusual"]:
        lines.append(f"  Unlike the training set, so take this loosely: {row['unusual']}.")
    if row["reasons"]:
        lines += ["  Why:", *(f"    {plain(reason)}" for reason in row["reasons"])]
    return lines


def problem_lines(row: dict[str, Any]) -> list[str]:
    if "problem" not in row:
        return []
    if row["problem"] is None:
        return ["  No problem of the census lies near it."]
    raised = f"{counted(row['problem_groups'], 'group')} raised by {row['problem_cutoff']}"
    lines = [f"  It {'is' if row['problem_match'] == SAME else 'lies near'} a problem that {raised}:"]
    lines.append(f"    {plain(row['problem'])} ({row['problem_id']})")
    # Its own query is shown with the forecast.
    if row["problem_query"] == row["query"]:
        return lines
    why = ". The forecast below counts another" * (row["problem_match"] == SAME and row["query"] is not None)
    return [*lines, f"    Its query: {row['problem_query']}{why}"]


def paper_lines(paper: dict[str, Any], note: str = "") -> list[str]:
    link = paper["url"] or paper["paper_id"]
    return [f"    {plain(paper['title'])} ({paper['published'].year})", f"      {link}{note}"]


def papers_lines(row: dict[str, Any]) -> list[str]:
    named = "; ".join(map(plain, row["key_phrases"]))
    lines = [f"  {counted(row['on_it'], 'past paper')} on it ({named}):"]
    if not row["on_it"]:
        lines = [f"  Past papers are on its parts ({named}), but none is on the whole question.", f"  {OF_ITS_PARTS}"]
    lines += [line for paper in row["papers_on_it"] for line in paper_lines(paper)]
    if related := row["related_papers"][: len(row["related_papers"]) - len(row["papers_on_it"])]:
        lines.append("  Only related:")
    for paper in related:
        lacks = "; ".join(map(plain, paper["lacks"]))
        lines += paper_lines(paper, f" (lacks: {lacks})" if lacks else " (mentions it)")
    return lines


def as_cards(scores: pl.DataFrame) -> str:
    """Where each question stands, then attention, then uptake."""
    lines = []
    for row, forecast in zip(scores.to_dicts(), as_forecasts(scores), strict=True):
        lines += ["", plain(row["question"]), ""]
        if row["doubt"]:
            lines += [f"  No score: {plain(row['doubt'])}.", *attention_lines(forecast)]
            if "query" in row and not forecast:
                lines.append("  If the question is sound, put it in the field's own words, or give --query.")
            continue
        lines += [*problem_lines(row), *papers_lines(row), "", *attention_lines(forecast)]
        # That trend is counted in another way, and could contradict the path.
        if not forecast.get("query"):
            lines.append(f"  Topic trend: {row['trend']}")
        lines += uptake_lines(row)
    return wrapped(lines)
