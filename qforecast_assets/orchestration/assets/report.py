"""The validity checks, and the report that follows them."""

import os
from collections.abc import Collection, Iterator
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.validity.rows import validity_table
from qforecast_assets.evaluation.validity.stage import VALIDITY_CHECKS
from qforecast_assets.orchestration.assets.by_cutoff import leave_undone
from qforecast_assets.orchestration.assets.headlines import main_first, verdicts_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, estimates, note, spend
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.report_server import REPORT_URL
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.freshness import making_results
from qforecast_assets.study.storage import tables


def specs(unused: Collection[str]) -> list[dg.AssetSpec]:
    common: dict[str, Any] = {"deps": ["metrics"], "kinds": {"duckdb"}, "metadata": column_schema(tables.VALIDITY)}
    checks = [
        dg.AssetSpec(check.__name__, description=check.__doc__, skippable=True, **common)
        for check in VALIDITY_CHECKS
        if check.__name__ not in unused
    ]
    about, link = "One HTML page that works offline: the forecast, how far to trust it, and every question.", {}
    # Only in the definition, which each `qforecast ui` loads afresh. An event would outlive the port.
    if url := os.environ.get(REPORT_URL):
        about, link = f"{about} [Open it]({url}).", {"open": dg.MetadataValue.url(url)}
    deps = checks or [dg.AssetSpec("metrics")]
    return [
        *checks,
        dg.AssetSpec("report", deps=deps, description=about, kinds={"html"}, metadata=link, skippable=True),
    ]


def show_check(context: dg.AssetExecutionContext, name: str, rows: pl.DataFrame) -> Iterator[dg.MaterializeResult[Any]]:
    measured, reasons = rows.drop_nulls("measure"), " ".join(rows.filter(pl.col("measure").is_null())["note"])
    if len(measured):
        figures: Metadata = {
            "summary": estimates(main_first(measured.drop("check"))),
            "dagster/row_count": len(measured),
        }
        yield dg.MaterializeResult(asset_key=name, metadata=(note(reasons) if reasons else {}) | figures)
        return
    if context.instance.get_latest_materialization_event(dg.AssetKey(name)):
        # What it once measured is no longer stored.
        context.instance.wipe_assets([dg.AssetKey(name)])
    leave_undone(context, name, reasons or "it had nothing to measure")


def checks_and_report(unused: Collection[str]) -> dg.AssetsDefinition:
    # One step, because Dagster would skip the report after a check that could not run and so was left unmade.
    @dg.multi_asset(name="checks_and_report", specs=specs(unused), group_name="results", can_subset=True)
    def step(context: dg.AssetExecutionContext, study: OpenStudy) -> Iterator[dg.MaterializeResult[Any]]:
        from qforecast_assets.reporting.report.page import write_report

        selected = {key.to_user_string() for key in context.selected_asset_keys}
        for check in VALIDITY_CHECKS:
            name = check.__name__
            # One that the study has no use for is no asset, but its row tells the report's reader so.
            if name in selected or (name in unused and "report" in selected):
                with plain_failures():
                    rows = study.store.write(tables.VALIDITY, [name], validity_table(name, check(study)))
                if name in selected:
                    yield from show_check(context, name, rows)
        if "report" in selected:
            with plain_failures(), making_results(study, "report", built_on="metrics"):
                path = write_report(study)
            file: Metadata = {"path": str(path), "bytes": path.stat().st_size}
            yield dg.MaterializeResult(
                asset_key="report", metadata=verdicts_in_words(study) | file | spend(study.dollars_spent)
            )

    return step
