"""Making what the UI shows of each asset agree with the study, whatever became of Dagster's own history."""

from collections.abc import Callable, Collection, Mapping
from datetime import date
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.orchestration.assets.by_cutoff import CUTOFF_ASSETS, NOT_ASKED, CutoffAsset
from qforecast_assets.orchestration.assets.metadata import Metadata, as_table, note, sentence, summarised
from qforecast_assets.orchestration.assets.targets import ONE_STEP_TARGETS
from qforecast_assets.orchestration.partitions import CUTOFFS
from qforecast_assets.planning.agenda import IMPORT, Step, agenda
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import cutoff_obstacle
from qforecast_assets.targets.target import all_targets

Steps = Mapping[tuple[str, date | None], Step]
FORECASTS = ["predictions", *(target.asset for target in ONE_STEP_TARGETS)]
RESULTS = METRICS, REPORT = dg.AssetKey("metrics"), dg.AssetKey("report")
NOTHING_WAITS = dg.MetadataValue.text("Nothing waits.")


def mirror_assets(instance: dg.DagsterInstance, study: StudyFolder, unused: Collection[str], is_idle: bool) -> None:
    """Reports only what differs. `is_idle` says that no cutoff is being worked on, so that wiping is safe."""
    steps = {(step.job, step.cutoff): step for step in agenda(study)}
    closed = closed_labels(study)
    lacking = {"papers": study.corpus_state.earliest_paper == date.max, "closed_outcomes": closed.is_empty()}
    absent = {*unused, *(name for name, is_lacking in lacking.items() if is_lacking)}
    for key in instance.get_asset_keys() if is_idle else ():
        name = key.to_user_string()
        if name in unused or (name in absent and latest(instance.fetch_materializations, key)):
            instance.wipe_assets([key])
    if "papers" not in absent:
        report_if_missing(instance, "papers", {"complete_through": str(study.complete_through)})
    if (IMPORT, None) not in steps:
        report_if_missing(instance, "imports", note(f"{len(study.ledger.imports())} question sets are imported"))
    if "closed_outcomes" not in absent:
        report_if_missing(instance, "closed_outcomes", summarised(closed), compare="summary")
    update_verdicts(instance)
    for name in CUTOFF_ASSETS.keys() - unused:
        asset, key = CUTOFF_ASSETS[name], dg.AssetKey(name)
        # In this order, so that what is made meanwhile is not taken for lost.
        green = instance.get_materialized_partitions(key)
        stored = {str(cutoff): found for cutoff in study.cutoffs if (found := asset.stored.find(study, cutoff))}
        if is_idle and green - stored.keys():
            # Dagster cannot wipe one partition. The others come back below.
            instance.wipe_assets([key])
        # One with a status is green, red or under way already.
        statuses = instance.get_status_by_partition(key, list(stored), CUTOFFS) or {}
        for partition, found in stored.items():
            if not statuses.get(partition) and (asset.job, date.fromisoformat(partition)) not in steps:
                report(instance, key, asset.stored.show(study, found), partition)
        if name in FORECASTS:
            lead_with_newest(instance, study, asset, stored)
        show_reasons(instance, key, reasons_for(study, asset, stored, steps))


def report(instance: dg.DagsterInstance, key: dg.AssetKey, metadata: Metadata, partition: str | None = None) -> None:
    """With the data version that it had, if any, or Dagster would call everything after it unsynced."""
    last = latest(instance.fetch_materializations, key, partition)
    tags = last.asset_event.tags if last else None
    instance.report_runless_asset_event(dg.AssetMaterialization(key, metadata=metadata, partition=partition, tags=tags))


def latest(fetch: Callable[..., Any], key: dg.AssetKey, partition: str | None = None) -> Any:
    """The record, or None. `fetch` is the instance's, for materialisations or for observations."""
    return next(iter(fetch(dg.AssetRecordsFilter(key, [partition] if partition else None), limit=1).records), None)


def report_if_missing(instance: dg.DagsterInstance, asset: str, metadata: Metadata, compare: str | None = None) -> None:
    """Or if the metadata under the key `compare` has changed."""
    last = latest(instance.fetch_materializations, key := dg.AssetKey(asset))
    if not last or (compare and last.asset_event.metadata.get(compare) != metadata[compare]):
        report(instance, key, metadata)


def closed_labels(study: StudyFolder) -> pl.DataFrame:
    return pl.DataFrame(
        {"cohort": str(cohort), "instrument": str(name), "labels": entry.labelled, "can_train_from": entry.window_end}
        for (cohort, name), entry in sorted(study.ledger.judged_labellings().items())
        if entry.closed
    )


def update_verdicts(instance: dg.DagsterInstance) -> None:
    """The validity checks follow the metrics, and may change a verdict that those showed."""
    metrics, page = (latest(instance.fetch_materializations, key) for key in RESULTS)
    if metrics and page and page.storage_id > metrics.storage_id:
        shown = metrics.asset_event.metadata
        current = {name: page.asset_event.metadata.get(name, value) for name, value in shown.items()}
        if current != shown:
            report(instance, metrics.asset_key, current)


def lead_with_newest(
    instance: dg.DagsterInstance, study: StudyFolder, asset: CutoffAsset, stored: Mapping[str, Any]
) -> None:
    """An overview shows the last materialisation. It is reported again after new results, which change its verdict."""
    key = asset.definition.key
    newest = max(instance.get_materialized_partitions(key) & stored.keys(), default=None)
    if newest is None:
        return
    last, *results = (latest(instance.fetch_materializations, each) for each in (key, *RESULTS))
    if last.partition_key != newest or any(result and result.storage_id > last.storage_id for result in results):
        report(instance, key, asset.stored.show(study, stored[newest]), newest)


def reasons_for(study: StudyFolder, asset: CutoffAsset, stored: Collection[str], steps: Steps) -> dict[date, str]:
    """By cutoff, for what will not be done until something changes."""
    found, is_forecast = {}, asset.job in [target.job for target in all_targets()]
    for cutoff in study.cutoffs:
        step, is_stored = steps.get((asset.job, cutoff)), str(cutoff) in stored
        if step and step.is_blocked and not (is_stored and is_forecast):
            # The labels of a cutoff that the corpus has not reached wait for that, before any embargo.
            found[cutoff] = str(step.waits_for if study.covers(cutoff) else cutoff_obstacle(study, cutoff))
        elif not (step or is_stored):
            found[cutoff] = NOT_ASKED
    return found


def show_reasons(instance: dg.DagsterInstance, key: dg.AssetKey, by_cutoff: Mapping[date, str]) -> None:
    """Events cannot be taken back. So the asset's latest one lists every reason that still holds."""
    reasons = {str(cutoff): sentence(reason) for cutoff, reason in by_cutoff.items()}
    table = as_table(pl.DataFrame({"cutoff": list(reasons), "why": list(reasons.values())}))
    wanted = table if reasons else NOTHING_WAITS
    made, seen = latest(instance.fetch_materializations, key), latest(instance.fetch_observations, key)
    is_last = seen and (not made or seen.storage_id > made.storage_id)
    if wanted == (seen.asset_event.metadata.get("not_done") if is_last else NOTHING_WAITS):
        return
    for partition, reason in reasons.items():
        own = latest(instance.fetch_observations, key, partition)
        if not own or own.asset_event.metadata.get("not_done") != dg.MetadataValue.text(reason):
            instance.report_runless_asset_event(
                dg.AssetObservation(key, partition=partition, metadata={"not_done": reason})
            )
    instance.report_runless_asset_event(dg.AssetObservation(key, metadata={"not_done": wanted}))
