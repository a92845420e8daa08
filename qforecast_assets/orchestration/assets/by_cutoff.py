"""Assets with a partition per cutoff: their lock, their plain failures, and their place in a backfill."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.orchestration.agenda import FORECAST, FORECAST_ATTENTION, Goal, agenda, with_prerequisites
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, spend
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import cutoff_obstacle
from qforecast_assets.study.storage import tables

CUTOFFS = dg.DynamicPartitionsDefinition(name="cutoff")
# On a run, this tag agrees to a paid judge's labelling a changed window again.
RELABEL_TAG = "qforecast/relabel"


@dataclass(frozen=True)
class Request:
    study: StudyFolder
    cutoff: date
    backfill: bool
    relabel: bool


Body = Callable[[Request], Metadata]
# By job and asset: each asset's body, and the assets that it depends on.
BODIES: dict[str, dict[str, tuple[Body, Sequence[str]]]] = defaultdict(dict)


def cutoff_asset(
    table: tables.Table, deps: Sequence[str], job: str, group: str, trains: bool = False
) -> Callable[[Body], dg.AssetsDefinition]:
    """`trains` marks the asset that needs the labels of earlier cutoffs."""

    def define(body: Body) -> dg.AssetsDefinition:
        BODIES[job][body.__name__] = body, deps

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
            backfill, relabel = "dagster/backfill" in context.run.tags, context.run.tags.get(RELABEL_TAG) == "true"
            with plain_failures():
                if backfill and (reason := reason_to_skip(study, context.partition_key, job)):
                    context.log.warning("Skipped: %s", reason)
                    return
                request = Request(study, parse_cutoff(context.partition_key), backfill, relabel)
                with study.lock(request.cutoff):
                    if backfill and trains and (reason := catch_up(context.instance, request, job)):
                        context.log.warning("Skipped: %s", reason)
                        return
                    metadata = body(request)
            yield dg.MaterializeResult(metadata=metadata | spend(study.dollars_spent))

        return asset

    return define


def reason_to_skip(study: StudyFolder, key: str, job: str) -> str | None:
    """A backfill asks for every partition. Those that have to wait are not failures."""
    try:
        cutoff = parse_cutoff(key)
    except QforecastError as error:
        return str(error)
    sealed = any(seal.cutoff == cutoff for seal in study.ledger.all_seals())
    return None if sealed and job not in (FORECAST, FORECAST_ATTENTION) else cutoff_obstacle(study, cutoff)


def catch_up(instance: dg.DagsterInstance, request: Request, job: str) -> str | None:
    """Does the steps that the agenda puts before this one. Returns what it still waits for, if anything.

    Dagster cannot see the edge from labels to later training, so a backfill starts cutoffs in any order, and
    waiting could fill the queue with runs that wait for each other. No run is launched: the work is done here, and
    the earlier cutoffs' own runs find it done. Locks are only ever taken from later cutoffs to earlier ones.
    """
    steps = agenda(request.study, Goal(relabel=request.relabel))
    step = next((step for step in steps if (step.job, step.cutoff) == (job, request.cutoff)), None)
    if step is None:
        return None
    if step.is_blocked:
        return step.waits_for
    for earlier in with_prerequisites(step.after):
        if earlier.cutoff:
            with request.study.lock(earlier.cutoff):
                materialise_here(instance, replace(request, cutoff=earlier.cutoff), earlier.job)
    return None


def materialise_here(instance: dg.DagsterInstance, request: Request, job: str) -> None:
    bodies = BODIES[job]
    for name in TopologicalSorter({name: deps for name, (_, deps) in bodies.items()}).static_order():
        if name in bodies:
            made = dg.AssetMaterialization(name, partition=str(request.cutoff), metadata=bodies[name][0](request))
            instance.report_runless_asset_event(made)
