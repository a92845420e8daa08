"""What the assets have in common: partitions, locks, plain failures, and what the UI shows of a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.llm.spending import total_spent
from qforecast_assets.orchestration.agenda import cutoff_obstacle
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import Table

CUTOFFS = dg.DynamicPartitionsDefinition(name="cutoff")
PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 12
Metadata = dict[str, Any]


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except (QforecastError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=False) from error


def column_schema(table: Table) -> Metadata:
    columns = [dg.TableColumn(name, str(dtype), meaning) for name, (dtype, meaning) in table.columns.items()]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def preview(frame: pl.DataFrame, rows: int = PREVIEW_ROWS) -> dg.MetadataValue[Any]:
    """A table, not Markdown, so that text from papers stays text."""
    shown = frame.head(rows).drop("cutoff", strict=False).select(pl.exclude(pl.Binary, pl.List(pl.String)))
    shown = shown[:, :PREVIEW_COLUMNS].with_columns(
        pl.col(pl.Float64).round(3), pl.col(pl.Date, pl.Datetime).cast(pl.String)
    )
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.columns]) if shown.is_empty() else None
    return dg.MetadataValue.table([dg.TableRecord(row) for row in shown.to_dicts()], schema)


def describe(*frames: pl.DataFrame, **more: object) -> Metadata:
    frame = pl.concat(frames) if frames else pl.DataFrame()
    return {"dagster/row_count": len(frame)} | ({"preview": preview(frame)} if len(frame) else {}) | more


def spend(study: StudyFolder) -> Metadata:
    return {"dollars_spent_by_study": spent} if (spent := total_spent(study)) else {}


def in_backfill(context: dg.AssetExecutionContext) -> bool:
    return "dagster/backfill" in context.run.tags


def reason_to_skip(study: StudyFolder, key: str, group: str) -> str | None:
    """A backfill asks for every partition. Those that have to wait are not failures."""
    try:
        cutoff = parse_cutoff(key)
    except QforecastError as error:
        return str(error)
    sealed = any(seal.cutoff == cutoff for seal in study.ledger.seals())
    return None if sealed and group != "forecast" else cutoff_obstacle(study, cutoff)


Body = Callable[[dg.AssetExecutionContext, StudyFolder, date], Metadata]


def cutoff_asset(table: Table, deps: Sequence[Any], group: str) -> Callable[[Body], dg.AssetsDefinition]:
    """An asset with a partition per cutoff."""

    def define(body: Body) -> dg.AssetsDefinition:
        @dg.asset(
            name=body.__name__,
            description=body.__doc__,
            deps=deps,
            group_name=group,
            partitions_def=CUTOFFS,
            kinds={"duckdb", "polars"},
            metadata=column_schema(table),
            output_required=False,
        )
        def asset(context: dg.AssetExecutionContext, study: OpenStudy) -> Iterator[dg.MaterializeResult[Any]]:
            with plain_failures():
                if in_backfill(context) and (reason := reason_to_skip(study, context.partition_key, group)):
                    context.log.warning("Skipped: %s", reason)
                    return
                cutoff = parse_cutoff(context.partition_key)
                with study.lock(cutoff):
                    metadata = body(context, study, cutoff)
            yield dg.MaterializeResult(metadata=metadata | spend(study))

        return asset

    return define
