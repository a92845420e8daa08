"""The charts of a backtest."""

from dataclasses import asdict

import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.evaluation.metrics.uptake import rate
from qforecast_assets.reporting.charts import study as charts
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.charts.skill import forest
from qforecast_assets.reporting.report.figures import Captions, provenance
from qforecast_assets.reporting.tables import headings_of
from qforecast_assets.study.cohort import CENSUS, THEMES

QUESTIONS_PER_BIN, MOST_BINS = 30, 10


def cutoff_figure(name: str, results: Results, metrics: pl.DataFrame, metric: str, models: list[str]) -> Figure | None:
    """The first model is the headline."""
    rows = metrics.filter(pl.col("model").is_in(models), metric=results.headline(metric)).drop_nulls(
        ["cutoff", "value"]
    )
    if rows.is_empty():
        return None
    label = pl.col("cutoff").replace_strict(cutoff_labels(results, models[0]), return_dtype=pl.String)
    dev = {(seal.cutoff, seal.model) for seal in results.seals if seal.standing == "dev"}
    hollow = pl.Series([key in dev for key in rows["cutoff", "model"].rows()])
    drawn, measure = (
        rows.select("model", "value", "low", "high", label=label, dev=hollow),
        headings_of(results.target.within_source)[metric],
    )
    return Captions(results.study).figure(
        name,
        f"{measure} for {results.target.name}{of_set(results)} at each cutoff",
        charts.auc_by_cutoff(drawn, models, measure),
        rows["cutoff", "model", "metric", "value", "low", "high", "n", "instrument", "standing"],
        f"The set {results.question_set}, with 95% intervals. The dashed line is chance.",
        provenance(results.instrument, results.standing(*models)),
    )


def of_set(results: Results) -> str:
    return (
        {CENSUS: " to problems", THEMES: " to themes"}.get(results.question_set, "") if results.target.own_sets else ""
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


def calibration_figure(results: Results, model: str) -> Figure | None:
    scored = results.table.filter(~is_control()).drop_nulls(model).sort(model, maintain_order=True)
    if scored.is_empty():
        return None
    count = min(MOST_BINS, max(1, len(scored) // QUESTIONS_PER_BIN))
    groups = scored.group_by((pl.int_range(pl.len()) * count // pl.len()).alias("bin"), maintain_order=True)
    bins = pl.DataFrame([asdict(rate(rows)) | {"forecast": rows[model].mean(), "n": len(rows)} for _, rows in groups])
    return Captions(results.study).figure(
        f"{results.target.name}_calibration",
        "Did the forecasts come true as often as they said?",
        charts.calibration(bins, f"Share that {results.target.past_event}"),
        bins["forecast", "value", "low", "high", "n"],
        f"{model}'s forecasts of the set {results.question_set}, in bins of equal size, with 95% intervals. "
        "On the dashed line, they did.",
        provenance(results.instrument, results.standing(model)),
    )


def source_figure(results: Results, rates: pl.DataFrame) -> Figure | None:
    if rates.is_empty():
        return None
    labelled = rates.with_columns(label=pl.format("{} ({})", "source", "n"))
    return Captions(results.study).figure(
        f"{results.target.name}_by_source",
        "Outcomes by source",
        forest(labelled, "label", f"Share that {results.target.past_event}", reference=None),
        rates["source", "value", "low", "high", "n", "instrument"],
        "With 95% intervals, and with the cohorts that only served for training.",
        provenance(results.instrument, rates["standing"][0] or "final"),
    )
