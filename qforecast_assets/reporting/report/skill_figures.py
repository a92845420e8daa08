"""The charts that attention and uptake have in common."""

from dataclasses import asdict

import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.uptake import rate
from qforecast_assets.reporting.charts import study as charts
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.report.figures import Captions, provenance

QUESTIONS_PER_BIN, MOST_BINS = 30, 10


def cutoff_figure(
    captions: Captions, name: str, measure: str, results: Results, metrics: pl.DataFrame, models: list[str]
) -> Figure | None:
    """From the rows of one metric. The first model is the headline."""
    rows = metrics.filter(pl.col("model").is_in(models)).drop_nulls(["cutoff", "value"])
    if rows.is_empty():
        return None
    label = pl.col("cutoff").replace_strict(cutoff_labels(results, models[0]), return_dtype=pl.String)
    drawn = rows.select("model", "value", "low", "high", label=label, dev=pl.col("standing").str.starts_with("dev"))
    return captions.figure(
        name,
        f"{measure} at each cutoff",
        charts.auc_by_cutoff(drawn, models, measure),
        rows["cutoff", "model", "metric", "value", "low", "high", "n", "instrument", "standing"],
        f"The set {results.question_set}, with 95% intervals. The dashed line is chance.",
        provenance(results.instrument, results.standing(*models)),
    )


def cutoff_labels(results: Results, model: str) -> dict[object, str]:
    labels: dict[object, str] = {}
    for entry in results.labellings:
        standing = next((s.standing for s in results.seals if s.cutoff == entry.cutoff and s.model == model), "")
        years = (entry.observed_through - entry.cutoff).days / DAYS_PER_YEAR
        labels[entry.cutoff] = f"{entry.cutoff}|{standing}"
        if entry.observed_through < entry.window_end:
            labels[entry.cutoff] += f", {years:.1f} y so far"
    return labels


def calibration_figure(
    captions: Captions, name: str, share: str, results: Results, table: pl.DataFrame, model: str
) -> Figure | None:
    scored = table.drop_nulls(model).sort(model, maintain_order=True)
    if scored.is_empty():
        return None
    count = min(MOST_BINS, max(1, len(scored) // QUESTIONS_PER_BIN))
    groups = scored.group_by((pl.int_range(pl.len()) * count // pl.len()).alias("bin"), maintain_order=True)
    bins = pl.DataFrame([asdict(rate(rows)) | {"forecast": rows[model].mean(), "n": len(rows)} for _, rows in groups])
    return captions.figure(
        name,
        "Did the forecasts come true as often as they said?",
        charts.calibration(bins, share),
        bins["forecast", "value", "low", "high", "n"],
        f"{model}'s forecasts in bins of equal size, with 95% intervals. On the dashed line, they did.",
        provenance(results.instrument, results.standing(model)),
    )
