"""What keeps a study up to date for years: a daily harvest and a weekly citation backfill."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import dagster as dg

from qforecast_assets.orchestration.jobs import Jobs
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.planning.agenda import Goal, agenda, describe_waits
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Schedules


def running(cron: str, job: Any) -> Callable[[Callable[..., Any]], dg.ScheduleDefinition]:
    """A schedule that is on from the start, and described by its function's docstring."""
    status = dg.DefaultScheduleStatus.RUNNING
    return lambda tick: dg.schedule(
        cron, job=job, description=tick.__doc__, execution_timezone="UTC", default_status=status
    )(tick)


def schedules_for(root: Path, jobs: Jobs, times: Schedules) -> list[dg.ScheduleDefinition]:
    @running(times.harvest, jobs["ingest"])
    def daily_harvest() -> dg.RunRequest | dg.SkipReason:
        """Tops the corpus up from arXiv or OpenAlex. The sensors then finalise labels and seal what is due."""
        if not StudyFolder(root).corpus_state.source:
            return dg.SkipReason("This study takes its papers from files. `qforecast ingest` would change that.")
        return dg.RunRequest()

    if "cite" not in jobs:
        return [daily_harvest]

    @running(times.citations, jobs["cite"])
    def weekly_citation_backfill(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Fills in missing and provisional citation labels for every sealed cutoff that is not embargoed."""
        study = StudyFolder(root)
        if reason := JUDGED_OUTCOMES["citation"].unmade_because(study):
            return dg.SkipReason(reason)
        keys = context.instance.get_dynamic_partitions("cutoff")
        steps = [s for s in agenda(study, Goal(patience_days=1)) if s.job == "cite" and str(s.cutoff) in keys]
        waits = " ".join(describe_waits(steps))
        # A tick that starts runs has no skip reason, so the runs carry it.
        tags = {"qforecast/skipped": waits} if waits else {}
        runs = [dg.RunRequest(str(s.cutoff), partition_key=str(s.cutoff), tags=tags) for s in steps if not s.waits_for]
        return runs or dg.SkipReason(waits or "Every citation label is up to date.")

    return [daily_harvest, weekly_citation_backfill]
