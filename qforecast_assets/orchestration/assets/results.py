"""What the study found: metrics, uptake rates, agreement and verdicts."""

from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.hypotheses.stage import decided_hypotheses
from qforecast_assets.evaluation.metrics.stage import metrics_table, study_agreement, study_results
from qforecast_assets.evaluation.metrics.uptake import uptake_table
from qforecast_assets.evaluation.validity.rows import NO_RESULTS
from qforecast_assets.orchestration.assets.headlines import results_in_words
from qforecast_assets.orchestration.assets.metadata import column_schema, estimates, note, spend
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.freshness import making_results
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_outcomes

# Left to `qforecast sql`.
DETAILS = ["with_forecast", "past_predicted", "^beyond_.*$"]


@dg.asset(
    deps=[outcome.asset for outcome in all_outcomes().values()],
    group_name="results",
    kinds={"duckdb"},
    metadata=column_schema(tables.METRICS),
)
def metrics(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """How far to trust each forecast, every model's AUC and Brier score, rates, agreement and hypotheses."""
    with plain_failures(), making_results(study, "metrics"):
        table = study.store.write(tables.METRICS, ["all"], metrics_table(study_results(study)))
        others = {
            tables.UPTAKE: uptake_table(study_results(study, with_unforecast=True)),
            tables.AGREEMENT: study_agreement(study),
            tables.VERDICTS: decided_hypotheses(study),
        }
        written = {other.name: study.store.write(other, ["all"], rows) for other, rows in others.items()}
        words = results_in_words(study, table) if len(table) else note(NO_RESULTS)
    beside = {
        f"{name}_table": estimates(rows.select(pl.exclude(DETAILS))) for name, rows in written.items() if len(rows)
    }
    return dg.MaterializeResult(
        metadata=words | {"dagster/row_count": len(table)} | beside | spend(study.dollars_spent)
    )
