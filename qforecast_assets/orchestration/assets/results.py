"""What the study found: metrics, verdicts, validity checks and the report."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.hypotheses.stage import study_verdicts
from qforecast_assets.evaluation.metrics.attention import attention_results
from qforecast_assets.evaluation.metrics.results import headline_results, metrics_table
from qforecast_assets.evaluation.metrics.stage import study_agreement, study_results
from qforecast_assets.evaluation.metrics.uptake import uptake_table
from qforecast_assets.evaluation.validity.rows import NO_RESULTS, Row, validity_table
from qforecast_assets.evaluation.validity.stage import VALIDITY_CHECKS
from qforecast_assets.orchestration.assets.headlines import results_in_words
from qforecast_assets.orchestration.assets.metadata import (
    Metadata,
    as_table,
    column_schema,
    spend,
    whole,
)
from qforecast_assets.orchestration.assets.state import done_check, not_done, with_state
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.freshness import making_results
from qforecast_assets.orchestration.report_server import REPORT_URL
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.outcomes.outcome import OUTCOMES
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.storage import tables


@dg.asset(
    deps=[outcome.asset for outcome in OUTCOMES.all().values()],
    group_name="results",
    kinds={"duckdb"},
    metadata=column_schema(tables.METRICS),
    check_specs=[done_check("metrics")],
)
def metrics(study: OpenStudy) -> Iterator[Any]:
    """Every model's AUC and Brier score with bootstrap intervals; uptake rates; agreement; registered verdicts."""
    with plain_failures(), making_results(study, "metrics"):
        judged, counted = study_results(study), attention_results(study)
        table = study.store.write(tables.METRICS, ["all"], metrics_table(judged + counted))
        others = {
            tables.UPTAKE: uptake_table(study_results(study, with_unforecast=True)),
            tables.AGREEMENT: study_agreement(study),
            tables.VERDICTS: study_verdicts(study),
        }
        written = {other.name: study.store.write(other, ["all"], rows) for other, rows in others.items()}
    uptake = headline_results(judged, retrieval_instrument(study.settings))
    words = results_in_words(table, uptake, next(iter(counted), None)) if len(table) else not_done(NO_RESULTS)
    beside = {f"{name}_table": as_table(rows) for name, rows in written.items() if len(rows)}
    yield from with_state(words | {"dagster/row_count": len(table)} | beside | spend(study.dollars_spent))


def validity_asset(check: Callable[[StudyFolder], list[Row]]) -> dg.AssetsDefinition:
    @dg.asset(
        name=check.__name__,
        description=check.__doc__,
        deps=[metrics],
        group_name="results",
        kinds={"duckdb"},
        metadata=column_schema(tables.VALIDITY),
        check_specs=[done_check(check.__name__)],
    )
    def asset(study: OpenStudy) -> Iterator[Any]:
        with plain_failures():
            rows = study.store.write(tables.VALIDITY, [check.__name__], validity_table(check.__name__, check(study)))
        measured, reasons = rows.drop_nulls("measure"), rows.filter(pl.col("measure").is_null())["note"]
        state = not_done(" ".join(reasons)) if len(reasons) else {}
        yield from with_state(state | whole(measured.drop("check")) | spend(study.dollars_spent))

    return asset


VALIDITY_ASSETS = [validity_asset(check) for check in VALIDITY_CHECKS]


def report_link() -> Metadata:
    """There is one only while `qforecast ui` serves the page."""
    return {"open": dg.MetadataValue.url(url)} if (url := os.environ.get(REPORT_URL)) else {}


@dg.asset(deps=VALIDITY_ASSETS, group_name="results", kinds={"html"}, metadata=report_link())
def report(study: OpenStudy) -> dg.MaterializeResult[Any]:
    """One HTML page that works offline: the result, its checks, its seals and every forecast question."""
    from qforecast_assets.reporting.report.page import write_report

    with plain_failures(), making_results(study, "report", built_on="metrics"):
        path = write_report(study)
    return dg.MaterializeResult(metadata=report_link() | {"path": str(path), "bytes": path.stat().st_size})
