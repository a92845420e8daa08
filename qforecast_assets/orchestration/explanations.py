"""Telling the UI about what no run has touched: why a partition is empty, and what training may draw on."""

import json
from datetime import date

import dagster as dg
import polars as pl

from qforecast_assets.orchestration.agenda import agenda
from qforecast_assets.orchestration.assets.by_cutoff import BODIES
from qforecast_assets.orchestration.assets.metadata import describe, whole
from qforecast_assets.orchestration.assets.state import DONE, STATE, not_done, report_state
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import cutoff_obstacle
from qforecast_assets.targets.target import all_targets

EXPLAINED, WAITING = "qforecast/explained", "waiting"


def idle_jobs(study: StudyFolder, cutoff: date) -> dict[str, str | None]:
    """Each job, and why the study has no use for it at a cutoff, if it has none."""
    jobs = {}
    for target in all_targets():
        unasked = f"the study has no questions whose {target.name} is forecast at this cutoff"
        jobs[target.job] = None if target.cohorts(study, cutoff) else target.off_because(study.settings) or unasked
        for outcome in target.outcomes.values():
            jobs[outcome.job] = outcome.off_because(study.settings) or outcome.missing_input(study) or jobs[target.job]
    return jobs


def reasons(study: StudyFolder) -> dict[tuple[str, date], str]:
    """By job and cutoff, for what will not be done until something changes."""
    found = {(job, day): why for day in study.cutoffs for job, why in idle_jobs(study, day).items() if why}
    for step in agenda(study):
        if step.cutoff and step.is_blocked:
            # The labels of a cutoff that the corpus has not reached wait for that, before any embargo.
            unreached = None if study.covers(step.cutoff) else cutoff_obstacle(study, step.cutoff)
            found[step.job, step.cutoff] = f"{WAITING}: {unreached or step.waits_for}"
    return found


def closed_labels(study: StudyFolder) -> list[dict[str, object]]:
    return [
        {"cohort": str(cohort), "instrument": name, "labels": entry.labelled, "can_train_from": str(entry.window_end)}
        for (cohort, name), entry in sorted(study.ledger.judged_labellings().items())
        if entry.closed
    ]


def explain(instance: dg.DagsterInstance, study: StudyFolder) -> None:
    """Reports only what has changed since it last looked."""
    memory, sealed = instance.daemon_cursor_storage, {seal.cutoff for seal in study.ledger.all_seals()}
    before = json.loads(memory.get_cursor_values({EXPLAINED}).get(EXPLAINED, "{}"))
    now: dict[str, object] = {"closed_outcomes": (closed := closed_labels(study))}
    if not study.ledger.imports() and not instance.get_latest_materialization_event(dg.AssetKey("imports")):
        nothing = {STATE: DONE} | describe(report="Nothing has been imported.")
        instance.report_runless_asset_event(dg.AssetMaterialization("imports", metadata=nothing))
    if closed != before.get("closed_outcomes"):
        instance.report_runless_asset_event(
            dg.AssetMaterialization("closed_outcomes", metadata=whole(pl.DataFrame(closed)))
        )
    for (job, cutoff), reason in reasons(study).items():
        now[key := f"{job} {cutoff}"] = reason
        for asset in BODIES[job] if before.get(key) != reason else ():
            # A forecast that waits for its window has done all that it can, and should not look like a gap.
            is_missing = str(cutoff) not in instance.get_materialized_partitions(dg.AssetKey(asset))
            report_state(
                instance,
                asset,
                str(cutoff),
                not_done(reason),
                is_missing and cutoff in sealed and reason.startswith(WAITING),
            )
    if now != before:
        memory.set_cursor_values({EXPLAINED: json.dumps(now)})
