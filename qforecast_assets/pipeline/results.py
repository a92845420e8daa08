"""What the study found."""

from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.metrics.agreement import study_agreement
from qforecast_assets.metrics.results import metrics_table
from qforecast_assets.pipeline.framing import column_schema, describe, plain_failures, preview, spend
from qforecast_assets.pipeline.resources import OpenStudy
from qforecast_assets.storage import tables
from qforecast_assets.study.agenda import making_results


@dg.asset(
    deps=["labels", "citation_labels"],
    group_name="results",
    kinds={"duckdb", "numpy"},
    metadata=column_schema(tables.METRICS),
)
def metrics(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """Pooled and within-source AUC and Brier score for every model, with stratified, paired bootstrap intervals."""
    with plain_failures(), making_results(study, "metrics"):
        table = study.store.write(tables.METRICS, ["all"], metrics_table(study))
        agreement = study.store.write(tables.AGREEMENT, ["all"], study_agreement(study))
    shown = describe(table) | spend(study) | ({"agreement": preview(agreement)} if len(agreement) else {})
    overall = table.filter(
        pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric="auc_within"
    ).drop_nulls("value")
    if len(overall):
        from qforecast_assets.charts.skill import as_markdown, forest

        first = overall.filter(instrument=overall["instrument"][0], question_set=overall["question_set"][0])
        chart = forest(first, "model", f"Within-source AUC, {first['instrument'][0]}")
        shown |= {"preview": preview(overall, 50), "plot": dg.MetadataValue.md(as_markdown(chart))}
    return dg.MaterializeResult(metadata=shown)
