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
from qforecast_assets.orchestration.assets.headlines import main_first, results_in_words
from qforecast_assets.orchestration.assets.metadata import (
    Metadata,
    as_table,
    column_schema,
    spend,
    whole,
)
from qforecast_assets.orchestration.assets.state import done_check, made, not_done, unmade
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.freshness import making_results
from qforecast_assets.orchestration.report_server import REPORT_URL
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.outcomes.outcome import OUTCOMES
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.storage import tables

# Left to `qforecast sql`, because a wide table pushes the sentences above it off the screen.
DETAILS = ["with_forecast", "past_predicted", "beyond_low", "beyond_high", "beyond_n", "claim", "deviation"]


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
    beside = {
        f"{name}_table": as_table(rows.select(pl.exclude(DETAILS))) for name, rows in written.items() if len(rows)
    }
    yield from made("metrics", words | {"dagster/row_count": len(table)} | beside | spend(study.dollars_spent))


def report_link() -> Metadata:
    """There is one only while `qforecast ui` serves the page."""
    return {"open": dg.MetadataValue.url(url)} if (url := os.environ.get(REPORT_URL)) else {}


def run_check(
    context: dg.AssetExecutionContext, study: StudyFolder, check: Callable[[StudyFolder], list[Row]]
) -> Iterator[Any]:
    name = check.__name__
    rows = study.store.write(tables.VALIDITY, [name], validity_table(name, check(study)))
    measured, reasons = rows.drop_nulls("measure"), " ".join(rows.filter(pl.col("measure").is_null())["note"])
    if measured.is_empty():
        return unmade(context, name, reasons or "It had nothing to measure.")
    state = not_done(reasons) if reasons else {}
    return made(name, state | whole(main_first(measured.drop("check"))) | spend(study.dollars_spent))


CHECK_SPECS = [
    dg.AssetSpec(
        check.__name__,
        deps=[metrics],
        description=check.__doc__,
        kinds={"duckdb"},
        metadata=column_schema(tables.VALIDITY),
        skippable=True,
    )
    for check in VALIDITY_CHECKS
]
REPORT_SPEC = dg.AssetSpec(
    "report",
    deps=CHECK_SPECS,
    description="One HTML page that works offline: the forecast, how far to trust it, and every question."
    + "".join(f" [Open it]({link.value})." for link in report_link().values()),
    kinds={"html"},
    metadata=report_link(),
    skippable=True,
)


# One step, because Dagster would skip the report after a check that could not run and so was left unmade.
@dg.multi_asset(
    specs=[*CHECK_SPECS, REPORT_SPEC],
    check_specs=[done_check(check.__name__) for check in VALIDITY_CHECKS],
    group_name="results",
    can_subset=True,
)
def checks_and_report(context: dg.AssetExecutionContext, study: OpenStudy) -> Iterator[Any]:
    from qforecast_assets.reporting.report.page import write_report

    selected = {key.to_user_string() for key in context.selected_asset_keys}
    selected |= {key.asset_key.to_user_string() for key in context.selected_asset_check_keys}
    for check in (check for check in VALIDITY_CHECKS if check.__name__ in selected):
        with plain_failures():
            events = list(run_check(context, study, check))
        yield from (event for event in events if is_selected(context, event))
    if "report" in selected:
        with plain_failures(), making_results(study, "report", built_on="metrics"):
            path = write_report(study)
        yield dg.MaterializeResult(
            asset_key="report", metadata=report_link() | {"path": str(path), "bytes": path.stat().st_size}
        )


def is_selected(context: dg.AssetExecutionContext, event: Any) -> bool:
    """The UI can ask for an asset without its check, and for a check alone."""
    if isinstance(event, dg.AssetCheckResult):
        return any(key.asset_key == event.asset_key for key in context.selected_asset_check_keys)
    return event.asset_key in context.selected_asset_keys
