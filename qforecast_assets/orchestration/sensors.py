"""Sensors that order the work, and say in their skip reasons what they wait for."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import dagster as dg

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import now, parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.orchestration.agenda import Step, agenda
from qforecast_assets.orchestration.freshness import results_due, results_inputs
from qforecast_assets.orchestration.home import STARTED_AT, close_abandoned_runs, mirror_cutoffs
from qforecast_assets.orchestration.jobs import JOBS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import CohortEntry, Withdrawal

Tick = Callable[[dg.SensorEvaluationContext, StudyFolder], dg.SensorResult]


def watch_cutoffs(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Keeps the partitions and qforecast.toml in step, so that a cutoff added in either is taken up."""
    problems = []
    with study.lock("dagster"):
        for key in mirror_cutoffs(context.instance, StudyFolder(study.root)):
            try:
                study.add_cutoff(parse_cutoff(key))
            except QforecastError as error:
                problems.append(f"Ignoring a partition: {error}")
    return dg.SensorResult(skip_reason=" ".join(problems) or "Every cutoff has its partition.")


def attempt() -> str:
    return f"{now():%F} {os.environ.get(STARTED_AT, '')}"


def request(study: StudyFolder, step: Step) -> dg.RunRequest:
    """Asked for once, and after a failure again when something changes, the UI restarts, or a day passes."""
    entries = sum(entry.cutoff == step.cutoff for entry in study.ledger.entries(CohortEntry))
    imported = sum(entry.imported for entry in study.ledger.labellings().values())
    state = digest_of(
        [
            entries,
            imported,
            len(study.ledger.entries(Withdrawal)),
            last_batch(study),
            study.complete_through,
            study.settings.model_dump(mode="json", exclude={"cutoffs"}),
        ]
    )
    return dg.RunRequest(f"{step.job} {step.cutoff} {attempt()} {state[:12]}", partition_key=str(step.cutoff))


def waits(steps: Iterable[Step]) -> str:
    return " ".join(f"{step.cutoff} waits: {step.waits_for}." for step in steps if step.waits_for)


def request_steps(context: dg.SensorEvaluationContext, study: StudyFolder, job: str) -> dg.SensorResult:
    steps = [step for step in agenda(study) if step.job == job]
    keys = context.instance.get_dynamic_partitions("cutoff")
    if ready := [step for step in steps if not step.waits_for and str(step.cutoff) in keys]:
        return dg.SensorResult([request(study, step) for step in ready])
    return dg.SensorResult(skip_reason=waits(steps) or f"No cutoff needs the {job} job.")


def forecast_when_ready(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Forecasts and seals a cutoff once the corpus reaches it and its training cohorts are labelled."""
    return request_steps(context, study, "forecast")


def label_when_sealed(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Labels a sealed cutoff that is not embargoed, and again when its window closes."""
    return request_steps(context, study, "label")


def results_when_settled(context: dg.SensorEvaluationContext, study: StudyFolder) -> dg.SensorResult:
    """Brings the metrics, validity checks and report up to date once no forecast or labelling is running."""
    close_abandoned_runs(context.instance)
    busy = context.instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.QUEUED]))
    if busy:
        return dg.SensorResult(skip_reason="Other runs are under way.")
    if not results_due(study, "report"):
        return dg.SensorResult(skip_reason="The results are up to date.")
    return dg.SensorResult([dg.RunRequest(f"{attempt()} {results_inputs(study).decode()}")])


def study_sensor(root: Path, tick: Tick, job: str | None, seconds: int = 5) -> dg.SensorDefinition:
    @dg.sensor(
        name=tick.__name__,
        description=tick.__doc__,
        job=JOBS[job] if job else None,
        minimum_interval_seconds=seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        try:
            study = StudyFolder(root)
            study.require_sealed_settings()
            return tick(context, study)
        except QforecastError as error:
            return dg.SensorResult(skip_reason=str(error))

    return sensor


def sensors_for(root: Path) -> list[dg.SensorDefinition]:
    return [
        study_sensor(root, watch_cutoffs, None),
        study_sensor(root, forecast_when_ready, "forecast"),
        study_sensor(root, label_when_sealed, "label"),
        study_sensor(root, results_when_settled, "publish", seconds=10),
    ]
