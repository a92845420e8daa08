"""The numbers and charts of the report's first half."""

from dataclasses import asdict
from typing import Any

import polars as pl
from markupsafe import Markup

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.evaluation.metrics.uptake import rate
from qforecast_assets.forecasting.predictions.model import headline_model
from qforecast_assets.reporting.charts import study as charts
from qforecast_assets.reporting.charts.drawing import as_svg
from qforecast_assets.reporting.charts.skill import forest
from qforecast_assets.study.storage import tables

QUESTIONS_PER_BIN, MOST_BINS = 30, 10
CHECK_TITLES = {
    "placebo_check": "Attention with shuffled dates",
    "citation_check": "Citation label",
    "twin_check": "Template twins",
    "lsa_check": "An embedder that has not seen the future",
    "human_check": "Human judgment",
    "planner_check": "Evidence planner",
}


def svg(chart: Any) -> Markup:
    """Vega escapes the text that it draws."""
    return Markup(as_svg(chart))


def findings(results: Results, metrics: pl.DataFrame, uptake: pl.DataFrame) -> dict[str, Any]:
    model = headline_model({str(seal.model) for seal in results.seals})
    ours = {"instrument": results.instrument, "question_set": results.question_set}
    metrics = metrics.filter(**ours)
    estimates: dict[str, dict[str, Any]] = {}
    for row in metrics.filter(pl.col("cutoff").is_null()).to_dicts():
        estimates.setdefault(row["model"], {})[f"{row['metric']}_gain" if row["versus"] else row["metric"]] = row
    shown = [name for name in dict.fromkeys([model, "v3", results.baseline]) if name and name in estimates]
    by_source = uptake.filter(**ours).drop_nulls("source")
    by_source = by_source.with_columns(label=pl.format("{} ({})", "source", "n"))
    real = results.table.filter(~is_control())
    return {
        "results": results,
        "real": real,
        "model": model,
        "estimates": estimates,
        "by_cutoff": [
            svg(charts.auc_by_cutoff(rows, shown, title))
            for metric, title in (("auc_no_controls", "Pooled AUC"), ("auc_within_no_controls", "Within-source AUC"))
            if len(rows := cutoff_rows(metrics.filter(pl.col("model").is_in(shown), metric=metric), results, model))
        ],
        "sets": uptake.filter(pl.col("source").is_null(), instrument=results.instrument).to_dicts(),
        "calibration": svg(charts.calibration(calibration_bins(real, model))),
        "by_source": svg(forest(by_source, "label", "Share addressed", reference=None)) if len(by_source) else "",
    }


def cutoff_rows(metrics: pl.DataFrame, results: Results, model: str) -> pl.DataFrame:
    labels = {}
    for entry in results.labellings:
        standing = next((s.standing for s in results.seals if s.cutoff == entry.cutoff and s.model == model), "")
        years = (entry.observed_through - entry.cutoff).days / DAYS_PER_YEAR
        labels[entry.cutoff] = f"{entry.cutoff}|{standing}"
        if entry.observed_through < entry.window_end:
            labels[entry.cutoff] += f", {years:.1f} y so far"
    label = pl.col("cutoff").replace_strict(labels, return_dtype=pl.String)
    return metrics.drop_nulls(["cutoff", "value"]).select(
        "model", "value", "low", "high", label=label, dev=pl.col("standing").str.starts_with("dev")
    )


def calibration_bins(table: pl.DataFrame, model: str) -> pl.DataFrame:
    scored = table.drop_nulls(model).sort(model, maintain_order=True)
    count = min(MOST_BINS, max(1, len(scored) // QUESTIONS_PER_BIN))
    bins = scored.group_by((pl.int_range(pl.len()) * count // pl.len()).alias("bin"), maintain_order=True)
    return pl.DataFrame([asdict(rate(rows)) | {"forecast": rows[model].mean()} for _, rows in bins])


def validity(checked: pl.DataFrame, found: dict[str, Any] | None) -> dict[str, Any]:
    rows = checked.with_columns(title=pl.col("check").replace(CHECK_TITLES))
    measured = rows.drop_nulls("measure")
    chart = ""
    if found:
        # v4 has no embedder, so the lsa check speaks of v3.
        about_embedder = (pl.col("check") == "lsa_check") & (pl.col("model") == "v3")
        placebo = measured.filter(check="placebo_check")
        measured = measured.filter(pl.col("model").is_null() | (pl.col("model") == found["model"]) | about_embedder)
        sealed = [
            found["estimates"][name]["auc_no_controls"]
            for name in dict.fromkeys([found["model"], *measured["model"]])
            if "auc_no_controls" in found["estimates"].get(name, {})
        ]
        main = pl.DataFrame(sealed, schema=tables.METRICS.schema).with_columns(measure=pl.lit("As sealed"))
        both = pl.concat([main, measured.filter(metric="auc")], how="diagonal").drop_nulls("value")
        label = pl.concat_str("measure", "model", separator=": ", ignore_nulls=True).str.replace(
            " (negative control)", "", literal=True
        )
        chart = svg(forest(both.with_columns(label=label), "label", "Pooled AUC")) if len(both) else ""
        measured = pl.concat([placebo, measured])
    return {"chart": chart, "rows": measured.to_dicts(), "not_run": rows.filter(pl.col("measure").is_null()).to_dicts()}
