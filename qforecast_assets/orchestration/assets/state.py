"""Whether an asset is done. Dagster paints every materialisation green, so a check says when one is empty, and why."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.assets.metadata import Metadata

STATE, DONE = "state", "done"


def not_done(reason: str) -> Metadata:
    return {STATE: reason[0].upper() + reason[1:].rstrip(".") + "."}


def done_check(asset: str, partitions: dg.PartitionsDefinition | None = None) -> dg.AssetCheckSpec:
    description = "It holds all that it should. A warning says what it waits for, or why it is empty."
    return dg.AssetCheckSpec(DONE, asset=asset, description=description, partitions_def=partitions)


def verdict(metadata: Metadata) -> dict[str, Any]:
    state = metadata.get(STATE, DONE)
    severity = dg.AssetCheckSeverity.WARN
    return {"check_name": DONE, "passed": state == DONE, "severity": severity, "description": state}


def with_state(metadata: Metadata) -> Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]:
    yield dg.MaterializeResult(metadata={STATE: DONE} | metadata)
    yield dg.AssetCheckResult(**verdict(metadata))


def report_state(
    instance: dg.DagsterInstance, asset: str, partition: str, metadata: Metadata, materialised: bool = True
) -> None:
    """For work that was done, or found to be waiting, outside the asset's own run."""
    event = dg.AssetMaterialization if materialised else dg.AssetObservation
    instance.report_runless_asset_event(event(asset, partition=partition, metadata={STATE: DONE} | metadata))
    check = dg.AssetCheckEvaluation(dg.AssetKey(asset), partition=partition, **verdict(metadata))
    instance.report_runless_asset_event(check)
