"""What the study found: metrics, verdicts, validity checks and the report."""

from collections.abc import Callable
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.hypotheses.verdicts import study_verdicts
from qforecast_assets.evaluation.metrics.agreement import study_agreement
from qforecast_assets.evaluation.metrics.results import metrics_table, study_results
from qforecast_assets.evaluation.metrics.uptake import uptake_table
from qforecast_assets.evaluation.validity import other_labels as checks
from qforecast_assets.evaluation.validity.negative_control import planner_check
from qforecast_assets.evaluation.validity.unseen_embedder import lsa_check
from qforecast_assets.orchestration.assets.by_cutoff import (
    Metadata,
    column_schema,
    describe,
    plain_failures,
    preview,
    spend,
)
from qforecast_assets.orchestration.freshness import making_results
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables


def skill_plot(table: pl.DataFrame) -> Metadata:
    overall = table.filter(
        pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric="auc_within_no_controls"
    ).drop_nulls("value")
    if overall.is_empty():
        return {}
    from qforecast_assets.reporting.charts.drawing import as_markdown
    from qforecast_assets.reporting.charts.skill import forest

    first = overall.filter(instrument=overall["instrument"][0], question_set=overall["question_set"][0])
    chart = forest(first, "model", f"Within-source AUC without controls, {first['instrument'][0]}")
    return {"preview": preview(overall, 50), "plot": dg.MetadataValue.md(as_markdown(chart))}


@dg.asset(
    deps=["labels", "citation_labels"], group_name="results", kinds={"duckdb"}, metadata=column_schema(tables.METRICS)
)
def metrics(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """Every model's AUC and Brier score with bootstrap intervals; uptake rates; agreement; registered verdicts."""
    with plain_failures(), making_results(study, "metrics"):
        table = study.store.write(tables.METRICS, ["all"], metrics_table(study))
        others = {
            tables.UPTAKE: uptake_table(study_results(study, with_unforecast=True)),
            tables.AGREEMENT: study_agreement(study),
            tables.VERDICTS: study_verdicts(study),
        }
        written = {other.name: study.store.write(other, ["all"], rows) for other, rows in others.items()}
    previews = {name: preview(rows, 50) for name, rows in written.items() if len(rows)}
    return dg.MaterializeResult(metadata=describe(table) | skill_plot(table) | previews | spend(study))


def validity_asset(check: Callable[[StudyFolder], list[checks.Row]]) -> dg.AssetsDefinition:
    @dg.asset(
        name=check.__name__,
        description=check.__doc__,
        deps=[metrics],
        group_name="results",
        kinds={"duckdb"},
        metadata=column_schema(tables.VALIDITY),
    )
    def asset(study: OpenStudy) -> dg.MaterializeResult[Any]:
        with plain_failures():
            rows = study.store.write(tables.VALIDITY, [check.__name__], checks.as_table(check.__name__, check(study)))
        return dg.MaterializeResult(metadata=describe(rows) | spend(study))

    return asset


VALIDITY_CHECKS = [
    validity_asset(check)
    for check in (checks.citation_check, checks.twin_check, lsa_check, checks.human_check, planner_check)
]


@dg.asset(deps=VALIDITY_CHECKS, group_name="results", kinds={"html"})
def report(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """One HTML page that works offline: the result, its checks, its seals and every forecast question."""
    from qforecast_assets.reporting.report.page import write_report

    with plain_failures(), making_results(study, "report", built_on="metrics"):
        path = write_report(study)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), "bytes": path.stat().st_size})
