"""Sensors that order the work, and say in their skip reasons what they wait for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import now
from qforecast_assets.common.scratch import read_stamp
from qforecast_assets.literature.corpus.audit import state_of
from qforecast_assets.literature.papers.stage import HARVEST, harvest_waits
from qforecast_assets.orchestration.abandoned_runs import OPEN, close_abandoned_runs
from qforecast_assets.orchestration.execution import BACKFILL_TAG, NOT_DONE_TAG, PARTITION_TAG
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.home import STARTED_AT, reload_definitions
from qforecast_assets.orchestration.jobs import Jobs
from qforecast_assets.orchestration.mirror import METRICS, REPORT, latest, mirror_assets
from qforecast_assets.orchestration.partitions import mirror_cutoffs
from qforecast_assets.orchestration.resuming import has_rested, last_run, refused_run
from qforecast_assets.orchestration.selection import selection_at, unused_assets
from qforecast_assets.planning.agenda import IMPORT, Goal, Step, agenda, describe_waits
from qforecast_assets.planning.design import settle_design
from qforecast_assets.planning.freshness import results_due, results_inputs
from qforecast_assets.planning.keeping_up import due_forecast, keep_up
from qforecast_assets.planning.prospects import require_prospects
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.ledger.entries import CohortEntry, Withdrawal
from qforecast_assets.targets.target import all_outcomes, all_targets

FORECAST_JOBS = [*(target.job for target in all_targets()), IMPORT]
LABEL_JOBS = [outcome.job for outcome in all_outcomes().values()]
Tick = Callable[[dg.SensorEvaluationContext, StudyFolder], dg.SensorResult]


def watch_cutoffs(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Keeps the partitions and qforecast.toml in step, and each asset's state in step with the study."""
    with study.lock("dagster"):
        notes = mirror_cutoffs(context.instance, study := StudyFolder(study.root))
    at_work = [run for run in open_runs(context.instance, study) if PARTITION_TAG in run.tags]
    is_idle = not (at_work or open_backfills(context.instance))
    mirror_assets(context.instance, study, unused_assets(study), is_idle)
    return dg.SensorResult(skip_reason=" ".join(notes) or "Every cutoff has its partition.")


def attempt() -> str:
    return f"{now():%F} {os.environ.get(STARTED_AT, '')}"


def run_request(instance: dg.DagsterInstance, study: StudyFolder, step: Step) -> dg.RunRequest:
    """Asked for once, and after a failure again when something changes, the UI restarts, or a day passes.

    What a service refused is also asked for after a rest.
    """
    entries = sum(entry.cutoff == step.cutoff for entry in study.ledger.entries(CohortEntry))
    imported = sum(entry.imported for entry in study.ledger.labellings().values())
    settings = study.settings.model_dump(mode="json", exclude={"cutoffs"})
    state = digest_of([entries, imported, len(study.ledger.entries(Withdrawal)), state_of(study), settings])
    key = f"{step.job} {step.cutoff} {attempt()} {state[:12]} {refused_run(instance, study, step.job, step.cutoff)}"
    if step.cutoff is None:
        return dg.RunRequest(key, job_name=step.job)
    selection = selection_at(study, step.job, step.cutoff)
    return dg.RunRequest(key, job_name=step.job, partition_key=str(step.cutoff), asset_selection=selection)


def open_runs(instance: dg.DagsterInstance, study: StudyFolder) -> Sequence[dg.DagsterRun]:
    close_abandoned_runs(instance, study.settings.on_cluster)
    return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED, *OPEN]))


def open_backfills(instance: dg.DagsterInstance) -> list[Any]:
    return [backfill for backfill in instance.get_backfills(limit=20) if backfill.status.name == "REQUESTED"]


def request_steps(
    context: dg.SensorEvaluationContext, study: StudyFolder, jobs: Sequence[str], idle: str = "No cutoff needs it."
) -> dg.SensorResult:
    # Before the agenda, so that a run that ends in between is not asked for again.
    under_way = {(run.job_name, run.tags.get(PARTITION_TAG)) for run in open_runs(context.instance, study)}
    study = StudyFolder(study.root)
    steps = [step for step in agenda(study, Goal(leave_slow=True)) if step.job in jobs]
    keys = context.instance.get_dynamic_partitions("cutoff")
    ready = [step for step in steps if not step.waits_for and (step.cutoff is None or str(step.cutoff) in keys)]
    if new := [step for step in ready if (step.job, step.cutoff and str(step.cutoff)) not in under_way]:
        return dg.SensorResult([run_request(context.instance, study, step) for step in new])
    otherwise = "Its runs are under way." if ready else idle
    return dg.SensorResult(skip_reason=" ".join(describe_waits(steps)) or otherwise)


def resume_harvest(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Goes on with a harvest that was refused or killed, without waiting for the next day's."""
    if not harvest_waits(study):
        return dg.SensorResult(skip_reason="No harvest is unfinished.")
    last = last_run(context.instance, "ingest")
    if last and not has_rested(study, last):
        return dg.SensorResult(skip_reason=f"{HARVEST} waits. {study.corpus_state.waits.get(HARVEST, '')}")
    return dg.SensorResult([dg.RunRequest(last.dagster_run.run_id if last else attempt())])


def forecast_when_ready(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Forecasts and seals a cutoff once the corpus reaches it and its training cohorts are labelled.

    Adds a cutoff when the corpus is a year past the last, if that costs no money and the user did not choose them.
    """
    settle_design(study)
    require_prospects(study)
    keep_up(study)
    if due := due_forecast(study):
        return request_steps(context, study, FORECAST_JOBS, str(due))
    return request_steps(context, study, FORECAST_JOBS)


def label_when_sealed(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Labels a sealed cutoff that is not embargoed, and again when its window closes."""
    return request_steps(context, study, LABEL_JOBS)


def results_when_settled(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Brings the metrics, validity checks and report up to date once no forecast or labelling is running."""
    if open_runs(context.instance, study):
        return dg.SensorResult(skip_reason="Other runs are under way.")
    inputs = results_inputs(study)
    # A backfill never reaches the results if any labels have to wait. With its tag, it does not end before this run.
    for backfill in open_backfills(context.instance):
        tags = {BACKFILL_TAG: backfill.backfill_id}
        has_waited = context.instance.get_run_records(dg.RunsFilter(tags=tags | {NOT_DONE_TAG: "true"}), limit=1)
        if has_waited and METRICS in (backfill.asset_selection or []):
            return dg.SensorResult([dg.RunRequest(f"{backfill.backfill_id} {inputs}", tags=tags)])
    made = latest(context.instance.fetch_materializations, REPORT)
    if read_stamp(study.root, "report") and not (made and (study.root / "report.html").exists()):
        # The page or Dagster's history was deleted.
        return dg.SensorResult([dg.RunRequest(f"{attempt()} {inputs} {made and made.storage_id}")])
    if not results_due(study, "report"):
        return dg.SensorResult(skip_reason="The results are up to date.")
    return dg.SensorResult([dg.RunRequest(f"{attempt()} {inputs}")])


def sensors_for(root: Path, jobs: Jobs, unused: frozenset[str]) -> list[dg.SensorDefinition]:
    def study_sensor(tick: Tick, names: Sequence[str], seconds: int = 5) -> dg.SensorDefinition:
        @dg.sensor(
            name=tick.__name__,
            description=tick.__doc__,
            jobs=[jobs[name] for name in names if name in jobs] or None,
            minimum_interval_seconds=seconds,
            default_status=dg.DefaultSensorStatus.RUNNING,
        )
        def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
            if not (root / SETTINGS_FILE).exists():
                return dg.SensorResult(skip_reason=f"{root} is not a study. Set QFORECAST_STUDY, or run `make demo`.")
            # Any other error needs the user, so the tick fails and shows red.
            with plain_failures():
                study = StudyFolder(root)
                study.require_sealed_settings()
                if unused_assets(study) == unused:
                    return tick(context, study)
            if tick is watch_cutoffs:
                reload_definitions()
            return dg.SensorResult(skip_reason="The study now has other assets. It waits for Reload definitions.")

        return sensor

    return [
        study_sensor(watch_cutoffs, []),
        study_sensor(resume_harvest, ["ingest"], seconds=10),
        study_sensor(forecast_when_ready, FORECAST_JOBS),
        study_sensor(label_when_sealed, LABEL_JOBS),
        study_sensor(results_when_settled, ["publish"]),
    ]
