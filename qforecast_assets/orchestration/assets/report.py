"""The validity checks, and the report that follows them."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.validity.rows import Row, validity_table
from qforecast_assets.evaluation.validity.stage import VALIDITY_CHECKS
from qforecast_assets.orchestration.assets.headlines import main_first, verdicts_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, estimates, spend
from qforecast_assets.orchestration.assets.state import done_check, made, not_done, unmade
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.report_server import REPORT_URL
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.freshness import making_results
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables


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
    figures = {"summary": estimates(main_first(measured.drop("check"))), "dagster/row_count": len(measured)}
    return made(name, state | figures | spend(study.dollars_spent))


def specs() -> list[dg.AssetSpec]:
    common: dict[str, Any] = {"deps": ["metrics"], "kinds": {"duckdb"}, "metadata": column_schema(tables.VALIDITY)}
    checks = [
        dg.AssetSpec(check.__name__, description=check.__doc__, skippable=True, **common) for check in VALIDITY_CHECKS
    ]
    about = "One HTML page that works offline: the forecast, how far to trust it, and every question."
    about += "".join(f" [Open it]({link.value})." for link in report_link().values())
    page = dg.AssetSpec(
        "report", deps=checks, description=about, kinds={"html"}, metadata=report_link(), skippable=True
    )
    return [*checks, page]


# One step, because Dagster would skip the report after a check that could not run and so was left unmade.
@dg.multi_asset(
    specs=specs(),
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
            asset_key="report",
            metadata=report_link() | verdicts_in_words(study) | {"path": str(path), "bytes": path.stat().st_size},
        )


def is_selected(context: dg.AssetExecutionContext, event: Any) -> bool:
    """The UI can ask for an asset without its check, and for a check alone."""
    if isinstance(event, dg.AssetCheckResult):
        return any(key.asset_key == event.asset_key for key in context.selected_asset_check_keys)
    return event.asset_key in context.selected_asset_keys
