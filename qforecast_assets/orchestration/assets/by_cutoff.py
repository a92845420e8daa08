"""Assets with a partition per cutoff. One is materialised only when its work is stored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import dagster as dg

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import NoTrainingError, NotYetError, QforecastError
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, sentence, spend
from qforecast_assets.orchestration.execution import BACKFILL_TAG, COMMAND_TAG, NOT_DONE_TAG, RELABEL_TAG, RunJob
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.partitions import CUTOFFS, adopt_partition
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.agenda import FORECAST, Goal, Step, agenda, with_prerequisites
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_targets

NOT_ASKED = "the study has no questions that need it at this cutoff"
# Dagster's page of a partition shows nothing until it has been materialised.
WHERE_TO_LOOK = "A grey partition is not done: [the latest event](/assets/{}?view=events) says why."


@dataclass(frozen=True)
class Request:
    study: StudyFolder
    cutoff: date
    relabel: bool


@dataclass(frozen=True)
class Stored:
    """How to see an asset's work in a study, with no run. `find` is quick, and gives nothing if nothing is stored."""

    find: Callable[[StudyFolder, date], Sequence[Any]]
    show: Callable[[StudyFolder, Sequence[Any]], Metadata]


@dataclass(frozen=True)
class CutoffAsset:
    definition: dg.AssetsDefinition
    job: str
    stored: Stored


Body = Callable[[Request], None]
CUTOFF_ASSETS: dict[str, CutoffAsset] = {}


def cutoff_asset(
    table: tables.Table, deps: Sequence[str], stored: Stored, job: str, group: str, trains: bool = False
) -> Callable[[Body], dg.AssetsDefinition]:
    """`trains` marks the asset that needs the labels of earlier cutoffs."""

    def define(body: Body) -> dg.AssetsDefinition:
        @dg.asset(
            name=body.__name__,
            description=f"{body.__doc__} {WHERE_TO_LOOK.format(body.__name__)}",
            deps=deps,
            group_name=group,
            partitions_def=CUTOFFS,
            kinds={"duckdb", "polars"},
            metadata=column_schema(table),
            output_required=False,
        )
        def asset(
            context: dg.AssetExecutionContext, study: OpenStudy, run_job: dg.ResourceParam[RunJob]
        ) -> Iterator[dg.MaterializeResult[Any]]:
            with plain_failures():
                try:
                    request = accept_request(context, study, job)
                    with study.lock(request.cutoff):
                        if trains and BACKFILL_TAG in context.run.tags:
                            run_earlier_steps(context.instance, run_job, request, job)
                        body(request)
                        if not (found := stored.find(study, request.cutoff)):
                            raise NotYetError(NOT_ASKED)
                        metadata = stored.show(study, found) | spend(study.dollars_spent)
                except (NotYetError, NoTrainingError) as error:
                    if COMMAND_TAG in context.run.tags:
                        raise
                    context.instance.add_run_tags(context.run.run_id, {NOT_DONE_TAG: "true"})
                    leave_undone(context, body.__name__, str(error))
                    return
            yield dg.MaterializeResult(metadata=metadata)

        CUTOFF_ASSETS[body.__name__] = CutoffAsset(asset, job, stored)
        return asset

    return define


def leave_undone(context: dg.AssetExecutionContext, asset: str, reason: str) -> None:
    """The step then gives no output, so Dagster skips what follows it."""
    context.log.warning("Not done: %s", reason)
    partition = context.partition_key if context.has_partition_key else None
    context.log_event(dg.AssetObservation(asset, partition=partition, metadata={"not_done": sentence(reason)}))


def accept_request(context: dg.AssetExecutionContext, study: StudyFolder, job: str) -> Request:
    try:
        cutoff = parse_cutoff(context.partition_key)
    except QforecastError as error:
        # A backfill asks for every partition, whatever someone has typed.
        kind = NotYetError if BACKFILL_TAG in context.run.tags else QforecastError
        raise kind(f"{error} Delete this partition.") from None
    if COMMAND_TAG not in context.run.tags:
        adopt_partition(context.instance, study, cutoff)
        is_sealed = any(seal.cutoff == cutoff for seal in study.ledger.all_seals())
        if job in [target.job for target in all_targets()] or not is_sealed:
            require_forecastable(study, cutoff, with_embedder=job == FORECAST and is_sealed)
    return Request(study, cutoff, context.run.tags.get(RELABEL_TAG) == "true")


def run_earlier_steps(instance: dg.DagsterInstance, run_job: RunJob, request: Request, job: str) -> None:
    """Each step that the agenda puts before this one gets a run of its own, with its checks.

    Dagster cannot see the edge from labels to later training, so a backfill starts cutoffs in any order. These runs
    bypass the queue, which could be full of runs that wait for them. Locks go only from later cutoffs to earlier ones.
    """

    def outstanding(job: str, cutoff: date) -> Step | None:
        steps = agenda(request.study, Goal(relabel=request.relabel))
        return next((step for step in steps if (step.job, step.cutoff) == (job, cutoff)), None)

    if (step := outstanding(job, request.cutoff)) is None:
        return
    if step.is_blocked:
        raise NotYetError(step.waits_for)
    for earlier in with_prerequisites(step.after):
        if earlier.cutoff:
            with request.study.lock(earlier.cutoff):
                if outstanding(earlier.job, earlier.cutoff):
                    run_job(instance, earlier.job, earlier.cutoff, request.relabel)
