"""The evidence on attention."""

from typing import Any

import polars as pl

from qforecast_assets.evaluation.metrics.attention import attention_results
from qforecast_assets.reporting.attention.summary import attention_sentences, estimate_of
from qforecast_assets.reporting.report.figures import Captions
from qforecast_assets.reporting.report.skill_figures import calibration_figure, cutoff_figure
from qforecast_assets.reporting.report.trust import coverage_cautions, decide, doubt_about_dates, standing_cautions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import attention_instrument
from qforecast_assets.study.settings import ATTENTION_MODELS, GROWTH


def attention_findings(study: StudyFolder, metrics: pl.DataFrame, checked: pl.DataFrame) -> dict[str, Any] | None:
    """The verdict and the charts are the census's, if it has been counted."""
    instrument, captions = attention_instrument(study.settings), Captions(study)
    counted = (r for r in attention_results(study) if r.instrument == instrument and GROWTH in r.table.columns)
    metrics, results = metrics.filter(instrument=instrument), next(counted, None)
    if results is None or (main := metrics.filter(question_set=results.question_set)).is_empty():
        return None
    pooled = main.filter(pl.col("cutoff").is_null(), pl.col("versus").is_null(), model=GROWTH, metric="auc")
    auc, gain = next(iter(pooled.to_dicts()), {}), estimate_of(main, "auc", versus="persistence")
    date_blind = estimate_of(main, "auc", "date_blind")
    models = [name for name in reversed(ATTENTION_MODELS) if name in results.table.columns]
    figures = [
        cutoff_figure(captions, "attention_by_cutoff", "AUC for rising", results, main.filter(metric="auc"), models),
        calibration_figure(captions, "attention_calibration", "Share that rose", results, results.table, GROWTH),
    ]
    return {
        "results": results,
        "auc": auc,
        "gain": gain,
        "persistence": estimate_of(main, "auc", "persistence"),
        "date_blind": date_blind,
        "verdict": decide(auc, gain, "recent trends persist", doubt_about_dates(auc, date_blind, checked)),
        "cautions": coverage_cautions(estimate_of(main, "coverage")) + standing_cautions(results.standing(GROWTH)),
        "sentences": attention_sentences(main),
        "figures": list(filter(None, figures)),
        "rows": [
            row | {"gain": estimate_of(of_set, "auc", model, "persistence")}
            for of_set in metrics.partition_by("question_set")
            for model in reversed(ATTENTION_MODELS)
            if (row := estimate_of(of_set, "auc", model))
        ],
    }
