"""The evidence on uptake."""

from typing import Any

import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.charts.skill import forest
from qforecast_assets.reporting.report.figures import Captions, provenance
from qforecast_assets.reporting.report.skill_figures import calibration_figure, cutoff_figure
from qforecast_assets.reporting.report.trust import decide, standing_cautions
from qforecast_assets.study.instruments import is_local
from qforecast_assets.targets.uptake.models import headline_model

BY_CUTOFF = {
    "uptake_within_source_by_cutoff": ("auc_within_no_controls", "Within-source AUC"),
    "uptake_by_cutoff": ("auc_no_controls", "Pooled AUC"),
}


def uptake_findings(
    captions: Captions, results: Results, metrics: pl.DataFrame, uptake: pl.DataFrame
) -> dict[str, Any]:
    model = headline_model({str(seal.model) for seal in results.seals})
    ours = {"instrument": results.instrument, "question_set": results.question_set}
    metrics = metrics.filter(**ours)
    estimates: dict[str, dict[str, Any]] = {}
    for row in metrics.filter(pl.col("cutoff").is_null()).to_dicts():
        estimates.setdefault(row["model"], {})[f"{row['metric']}_gain" if row["versus"] else row["metric"]] = row
    shown = [name for name in dict.fromkeys([model, "v3", results.baseline]) if name and name in estimates]
    real, best, local = results.table.filter(~is_control()), estimates[model], is_local(results.instrument)
    figures = [
        *(
            cutoff_figure(captions, name, measure, results, metrics.filter(metric=metric), shown)
            for name, (metric, measure) in BY_CUTOFF.items()
        ),
        calibration_figure(captions, "uptake_calibration", "Share taken up", results, real, model),
        source_figure(captions, uptake.filter(**ours).drop_nulls("source")),
    ]
    rule = "the recent past carries on" if local else "questions of one kind fare alike"
    gain = best.get("auc_within_no_controls_gain")
    return {
        "results": results,
        "real": real,
        "model": model,
        "estimates": estimates,
        "gain": gain,
        "by_local_judge": local,
        "verdict": decide(best["auc_no_controls"], gain, rule if results.baseline else None),
        "cautions": standing_cautions(results.standing(model)),
        "figures": list(filter(None, figures)),
        "sets": uptake.filter(pl.col("source").is_null(), instrument=results.instrument).to_dicts(),
    }


def source_figure(captions: Captions, rows: pl.DataFrame) -> Figure | None:
    if rows.is_empty():
        return None
    labelled = rows.with_columns(label=pl.format("{} ({})", "source", "n"))
    return captions.figure(
        "uptake_by_source",
        "Outcomes by source",
        forest(labelled, "label", "Share taken up", reference=None),
        rows["source", "value", "low", "high", "n", "instrument"],
        "With 95% intervals, and with the cohorts that only served for training.",
        provenance(rows["instrument"][0], rows["standing"][0] or "final"),
    )
