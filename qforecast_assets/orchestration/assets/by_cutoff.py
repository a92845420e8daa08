"""Assets with a partition per cutoff: their lock, their waits and failures, and their place in a backfill."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import NoTrainingError, NotYetError, QforecastError
from qforecast_assets.orchestration.agenda import FORECAST, Goal, agenda, with_prerequisites
from qforecast_assets.orchestration.assets.metadata import Metadata, column_schema, spend
from qforecast_assets.orchestration.assets.state import BACKFILL_TAG, done_check, made, report_state, unmade
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.partitions import CUTOFFS, take_up
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_targets

# On a run, this tag agrees to a paid judge's labelling a changed window again.
RELABEL_TAG = "qforecast/relabel"
# A command asks only for what can be done, so in its runs having to wait is an error. The prefix hides the tag.
COMMAND_TAG = ".dagster/qforecast_command"
# A partition's own page shows no metadata of any kind until it has been materialised.
WHERE_TO_LOOK = "A grey partition is not done: [its latest event](/assets/{}?view=events) says why."


@dataclass(frozen=True)
class Request:
    study: StudyFolder
    cutoff: date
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
            description=f"{body.__doc__} {WHERE_TO_LOOK.format(body.__name__)}",
            deps=deps,
            group_name=group,
            partitions_def=CUTOFFS,
            kinds={"duckdb", "polars"},
            metadata=column_schema(table),
            check_specs=[done_check(body.__name__, CUTOFFS)],
            output_required=False,
        )
        def asset(context: dg.AssetExecutionContext, study: OpenStudy) -> Iterator[Any]:
            with plain_failures():
                try:
                    metadata = attempt(context, study, body, job, trains)
                except (NotYetError, NoTrainingError) as error:
                    if COMMAND_TAG in context.run.tags:
                        raise
                    context.log.warning("Not done: %s", error)
                    yield from unmade(context, body.__name__, str(error))
                    return
            yield from made(body.__name__, metadata | spend(study.dollars_spent))

        return asset

    return define


def attempt(context: dg.AssetExecutionContext, study: StudyFolder, body: Body, job: str, trains: bool) -> Metadata:
    backfill, relabel = BACKFILL_TAG in context.run.tags, context.run.tags.get(RELABEL_TAG) == "true"
    try:
        request = Request(study, parse_cutoff(context.partition_key), relabel)
    except QforecastError as error:
        # A backfill asks for every partition, whatever someone has typed.
        raise (NotYetError if backfill else QforecastError)(f"{error} Delete this partition.") from None
    if COMMAND_TAG not in context.run.tags:
        take_up(context.instance, study, request.cutoff)
        is_sealed = any(seal.cutoff == request.cutoff for seal in study.ledger.all_seals())
        if job in [target.job for target in all_targets()] or not is_sealed:
            require_forecastable(study, request.cutoff, with_embedder=job == FORECAST and is_sealed)
    with study.lock(request.cutoff):
        if backfill and trains and (reason := catch_up(context.instance, request, job)):
            raise NotYetError(reason)
        return body(request)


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
            report_state(instance, name, str(request.cutoff), bodies[name][0](request))
