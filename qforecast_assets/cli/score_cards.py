"""Scores for a terminal or a spreadsheet."""

import polars as pl

from qforecast_assets.cli.printing import wrapped
from qforecast_assets.cli.question_lists import forecast_words


def heading(scores: pl.DataFrame) -> str:
    row = scores.row(0, named=True)
    cohorts = ", ".join(map(str, row["training_cutoffs"]))
    text = f"{row['model']} as of {row['as_of']}, trained on {row['trained_on']} labels of {cohorts}."
    if not cohorts:
        text = f"As of {row['as_of']}."
    if row["stale"]:
        text += f"\nThe corpus is stale: it ends on {row['corpus_through']}, and so does the past window."
    return text


def flattened(scores: pl.DataFrame) -> pl.DataFrame:
    paper = pl.element().struct
    cited = pl.format("{} ({})", paper.field("title"), pl.coalesce(paper.field("url"), paper.field("paper_id")))
    return scores.drop("near_per_year", "share_per_year").with_columns(
        pl.col("^(rising_)?reasons$").list.join("; "),
        pl.col("nearest_papers").list.eval(cited).list.join("; "),
        pl.col("training_cutoffs").cast(pl.List(pl.String)).list.join(" "),
    )


def as_cards(scores: pl.DataFrame) -> str:
    lines = []
    for row in scores.to_dicts():
        source = f"source {row['source']}" if row["source"] else "no source given"
        lines += ["", row["question"], ""]
        if row.get("rising_probability") is not None:
            lines.append(f"  Attention: {forecast_words(row['rising_probability'], row)}")
            lines += [f"    {reason}" for reason in row["rising_reasons"]]
        elif "rising_probability" in row:
            lines.append("  Attention: no forecast, for want of similar past papers or of earlier years.")
        if row["probability"] is not None:
            lines.append(f"  Probability of uptake: {row['probability']:.2f} ({row['subfield']}, {source})")
        if row["unusual"]:
            lines.append(f"  Unlike the training set, so take this loosely: {row['unusual']}.")
        if row["reasons"]:
            lines += ["  Why:", *(f"    {reason}" for reason in row["reasons"])]
        lines.append(f"  Topic trend: {row['trend']}")
        if row["nearest_papers"]:
            lines.append("  Nearest past papers:")
        for paper in row["nearest_papers"]:
            lines += [f"    {paper['title']} ({paper['published'].year})", f"      {paper['url'] or paper['paper_id']}"]
    return wrapped(lines)
