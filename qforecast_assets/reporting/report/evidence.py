"""The evidence behind one outcome's verdict: its charts and tables."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.stage import results_of
from qforecast_assets.evaluation.verdict.stage import Verdict
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.report.skill_figures import calibration_figure, cutoff_figure, source_figure
from qforecast_assets.reporting.tables import Table, compared_sets, rate_tables, stored_tables
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import Target


@dataclass(frozen=True)
class Evidence:
    results: Results
    model: str
    figures: list[Figure]
    tables: list[Table]


def skill_by_cutoff(results: Results, shown: list[str], metrics: pl.DataFrame, is_first: bool) -> Figure | None:
    target = results.target
    name = target.name if is_first else f"{target.name}_{results.question_set}"
    return cutoff_figure(f"{name}_by_cutoff", results, results.among(metrics), results.graded_metric, shown)


def evidence_on(study: StudyFolder, target: Target, verdict: Verdict | None) -> Evidence | None:
    """Charts of the verdict's backtest and of the outcome's own sets, and tables of every set under its instrument."""
    metrics, rates = study.store.read_all(tables.METRICS), study.store.read_all(tables.UPTAKE)
    scored = [results for results in results_of(study, target) if len(results.among(metrics))]
    tested = (verdict.instrument, verdict.question_set) if verdict else None
    results = min(scored, key=lambda results: (results.instrument, results.question_set) != tested, default=None)
    if results is None:
        return None
    model = verdict.model if verdict and verdict.model in results.models else target.headline(results.models)
    # v3 is the published study's best.
    shown = [m for m in dict.fromkeys([model, "v3", results.baseline, target.blind_model]) if m and m in results.models]
    others = [other for other in scored if other.instrument == results.instrument and other is not results]
    # A small census may have too few outcomes to be scored where its themes have enough.
    charted = [results, *(other for other in others if other.question_set in target.own_sets and model in other.models)]
    figures = [
        *(skill_by_cutoff(one, shown, metrics, one is results) for one in charted),
        calibration_figure(results, model),
    ]
    if target.within_source:
        own = results.among(metrics)
        within = cutoff_figure(f"{target.name}_within_source_by_cutoff", results, own, "auc_within", shown)
        figures = [within, *figures, source_figure(results, results.among(rates).drop_nulls("source"))]
    listed = stored_tables(results, metrics) + [
        table for other in others for table in stored_tables(other, metrics)[:1]
    ]
    listed += rate_tables([results], compared_sets(rates))
    return Evidence(results, model, list(filter(None, figures)), listed)
