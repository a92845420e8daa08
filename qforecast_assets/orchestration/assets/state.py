"""Whether an asset is done. What is not is left unmade where it can be, and its check `done` says why."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as CheckTarget,
)

from qforecast_assets.orchestration.assets.metadata import Metadata, describe

STATE, DONE = "state", "done"
BACKFILL_TAG = "dagster/backfill"
MOST_CHECKS = 1_000_000


def not_done(reason: str) -> Metadata:
    return {STATE: reason[0].upper() + reason[1:].rstrip(".") + "."}


def done_check(asset: str, partitions: dg.PartitionsDefinition | None = None) -> dg.AssetCheckSpec:
    description = "It holds all that it should. A warning says what it waits for, or why it is empty."
    return dg.AssetCheckSpec(DONE, asset=asset, description=description, partitions_def=partitions)


def verdict(metadata: Metadata) -> dict[str, Any]:
    state = metadata.get(STATE, DONE)
    severity = dg.AssetCheckSeverity.WARN
    return {"check_name": DONE, "passed": state == DONE, "severity": severity, "description": state}


def made(asset: str, metadata: Metadata) -> Iterator[Any]:
    yield dg.MaterializeResult(asset_key=asset, metadata={STATE: DONE} | metadata)
    yield dg.AssetCheckResult(asset_key=asset, **verdict(metadata))


def unmade(context: dg.AssetExecutionContext, asset: str, reason: str) -> Iterator[Any]:
    """Dagster fails a backfill that leaves anything unmade, so there the asset is made with no rows."""
    metadata, partition = not_done(reason), context.partition_key if context.has_partition_key else None
    if BACKFILL_TAG in context.run.tags:
        yield from made(asset, metadata | describe())
    else:
        context.log_event(dg.AssetObservation(asset, partition=partition, metadata=metadata))
        yield dg.AssetCheckResult(asset_key=asset, **verdict(metadata))


def report_state(
    instance: dg.DagsterInstance, asset: str, partition: str, metadata: Metadata, materialised: bool = True
) -> None:
    """For work that was done, or found to be waiting, outside the asset's own run."""
    event, key = dg.AssetMaterialization if materialised else dg.AssetObservation, dg.AssetKey(asset)
    instance.report_runless_asset_event(event(key, partition=partition, metadata={STATE: DONE} | metadata))
    # Dagster takes one check a partition from outside a run. Later reasons are in the asset's events.
    history = instance.event_log_storage.get_asset_check_execution_history(dg.AssetCheckKey(key, DONE), MOST_CHECKS)
    if any((check.run_id, check.partition) == ("", partition) for check in history):
        return
    # The UI counts only a check that names the latest materialisation.
    records = instance.fetch_materializations(dg.AssetRecordsFilter(key, [partition]), limit=1).records
    target = next((CheckTarget(storage_id=r.storage_id, run_id=r.run_id, timestamp=r.timestamp) for r in records), None)
    check = dg.AssetCheckEvaluation(key, partition=partition, target_materialization_data=target, **verdict(metadata))
    instance.report_runless_asset_event(check)
