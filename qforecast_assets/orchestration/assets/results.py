"""What the study found: metrics, verdicts, validity checks and the report."""

from collections.abc import Callable
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.hypotheses.stage import study_verdicts
from qforecast_assets.evaluation.metrics.attention import attention_results
from qforecast_assets.evaluation.metrics.results import metrics_table
from qforecast_assets.evaluation.metrics.stage import study_agreement, study_results
from qforecast_assets.evaluation.metrics.uptake import uptake_table
from qforecast_assets.evaluation.validity.rows import Row, validity_table
from qforecast_assets.evaluation.validity.stage import VALIDITY_CHECKS
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, describe, preview, spend
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.freshness import making_results
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.outcomes.outcome import OUTCOMES
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables


def skill_plot(table: pl.DataFrame) -> Metadata:
    overall = table.filter(
        pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric="auc_within_no_controls"
    ).drop_nulls("value")
    if overall.is_empty():
        return {}
    # The chart libraries are slow to load, and most runs draw nothing.
    from qforecast_assets.reporting.charts.drawing import as_markdown
    from qforecast_assets.reporting.charts.skill import forest

    first = overall.filter(instrument=overall["instrument"][0], question_set=overall["question_set"][0])
    chart = forest(first, "model", f"Within-source AUC without controls, {first['instrument'][0]}")
    return {"preview": preview(overall, 50), "plot": dg.MetadataValue.md(as_markdown(chart))}


@dg.asset(
    deps=[outcome.asset for outcome in OUTCOMES.all().values()],
    group_name="results",
    kinds={"duckdb"},
    metadata=column_schema(tables.METRICS),
)
def metrics(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """Every model's AUC and Brier score with bootstrap intervals; uptake rates; agreement; registered verdicts."""
    with plain_failures(), making_results(study, "metrics"):
        table = study.store.write(
            tables.METRICS, ["all"], metrics_table(study_results(study) + attention_results(study))
        )
        others = {
            tables.UPTAKE: uptake_table(study_results(study, with_unforecast=True)),
            tables.AGREEMENT: study_agreement(study),
            tables.VERDICTS: study_verdicts(study),
        }
        written = {other.name: study.store.write(other, ["all"], rows) for other, rows in others.items()}
    previews = {name: preview(rows, 50) for name, rows in written.items() if len(rows)}
    return dg.MaterializeResult(metadata=describe(table) | skill_plot(table) | previews | spend(study.dollars_spent))


def validity_asset(check: Callable[[StudyFolder], list[Row]]) -> dg.AssetsDefinition:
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
            rows = study.store.write(tables.VALIDITY, [check.__name__], validity_table(check.__name__, check(study)))
        return dg.MaterializeResult(metadata=describe(rows) | spend(study.dollars_spent))

    return asset


VALIDITY_ASSETS = [validity_asset(check) for check in VALIDITY_CHECKS]


@dg.asset(deps=VALIDITY_ASSETS, group_name="results", kinds={"html"})
def report(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """One HTML page that works offline: the result, its checks, its seals and every forecast question."""
    from qforecast_assets.reporting.report.page import write_report

    with plain_failures(), making_results(study, "report", built_on="metrics"):
        path = write_report(study)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(path), "bytes": path.stat().st_size})
