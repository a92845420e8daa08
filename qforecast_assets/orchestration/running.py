"""Working through the agenda, as `run` does."""

import gc
import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from qforecast_assets.common.dates import parse_cutoff, today
from qforecast_assets.common.errors import DiskFullError, QforecastError, ServiceError, UnavailableError
from qforecast_assets.literature.papers.stage import fetching_versions_ahead, harvest_waits, harvested_source
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.outcomes.readiness import NEEDS_CONSENT
from qforecast_assets.planning.admission import admit_cutoffs
from qforecast_assets.planning.agenda import FORECAST, IMPORT, Goal, Step, agenda, describe_waits
from qforecast_assets.planning.choices import require_known_choices
from qforecast_assets.planning.design import settle_design
from qforecast_assets.planning.freshness import repair_study, results_due
from qforecast_assets.planning.keeping_up import due_forecast, keep_up, note_later_cutoffs, suppose_cutoffs
from qforecast_assets.planning.progress import Progress
from qforecast_assets.planning.prospects import require_prospects
from qforecast_assets.planning.status import service_waits
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.study.sealed import has_census
from qforecast_assets.study.settings import openai_model
from qforecast_assets.targets.attention.first_look import is_first_look, unsealed_cutoffs
from qforecast_assets.targets.target import owner_of

log = logging.getLogger("qforecast")
# By job and cutoff.
Failures = dict[tuple[str, date | None], QforecastError]
# Shows the latest cutoff, which it is given, before the backtests.
FirstLook = Callable[[date], None]

if TYPE_CHECKING:
    from qforecast_assets.orchestration.launch import Launcher


def launcher_for(study: StudyFolder, relabel: bool = False) -> Launcher:
    """Dagster is slow to load, so it is loaded only when there is something to run."""
    from qforecast_assets.orchestration.launch import Launcher

    return Launcher(study, relabel)


def goal_of(until: str | None, relabel: bool) -> Goal:
    if until not in (None, "seal"):
        raise QforecastError(f'A run can stop at "seal", and not at {until!r}.')
    return Goal(until_seal=until == "seal", relabel=relabel)


def named_cutoffs(study: StudyFolder, names: Sequence[str]) -> list[date]:
    days = [study.complete_through if name == "latest" else parse_cutoff(name) for name in names]
    return list(filter(None, days))


def run_study(
    study: StudyFolder, cutoffs: Sequence[str], until: str | None, relabel: bool, first_look: FirstLook | None = None
) -> StudyFolder:
    """Fetches papers if there are none, adds the cutoffs, and takes every step. Returns the study as it then stands."""
    goal = goal_of(until, relabel)
    study.require_sealed_settings()
    require_known_choices(study.settings)
    # A mistyped day is refused before any harvest.
    named_cutoffs(study, cutoffs)
    source = study.corpus_state.source
    if harvest_waits(study) or (study.complete_through is None and (source or not last_batch(study))):
        harvest(study)
    repair_study(study)
    # With the cutoffs that are about to be added.
    supposed = StudyFolder(study.root)
    suppose_cutoffs(supposed, filter(study.covers, named_cutoffs(study, cutoffs)))
    with fetching_versions_ahead(supposed):
        if first_look and (days := unsealed_cutoffs(supposed)) and is_first_look(study, days[-1]):
            first_look(days[-1])
        add_cutoffs(study, cutoffs)
        run_steps(study.root, goal)
    study = StudyFolder(study.root)
    steps = agenda(study)
    for line in describe_waits(steps):
        log.info(line)
    if due := due_forecast(study):
        log.warning(due)
    for line in service_waits(study):
        log.warning(line)
    if any(step.obstacle == NEEDS_CONSENT for step in steps):
        bill = estimate(study, replace(goal, relabel=True))
        log.warning(
            "`run --relabel` would send %s requests, for about $%.2f.", bill["requests"].sum(), bill["dollars"].sum()
        )
    # A found field's study is whole after one run. With a paid judge, the report's checks wait to be asked for.
    is_free = not openai_model(study.settings.judge)
    if study.field.find_subfields and is_free and not goal.until_seal and results_due(study, "report"):
        log.info("The report is %s", launcher_for(study).run("publish")["path"])
    return study


def add_cutoffs(study: StudyFolder, cutoffs: Sequence[str]) -> None:
    """Those that are named, and one that is due."""
    # A cutoff that the rest of the harvest may reach waits for it.
    named = named_cutoffs(study, cutoffs)
    reached = [day for day in named if study.covers(day) or day > today() or not harvest_waits(study)]
    note_later_cutoffs(study, reached)
    for warning in admit_cutoffs(study, reached):
        log.warning("One kind of forecast will be missing. %s", warning)
    for cutoff in named:
        study.add_cutoff(cutoff)
    keep_up(study)


def harvest(study: StudyFolder) -> None:
    """A refusal ends the run only if the corpus is not yet complete through any day."""
    try:
        done = launcher_for(study).run("ingest", papers={"source": harvested_source(study)})
    except UnavailableError as error:
        if study.complete_through is None:
            raise
        log.warning("%s\nGoing on with the papers through %s.", error, study.complete_through)
        settle_design(study)
    else:
        papers = f"{done['dagster/row_count']:,}"
        log.info("The study holds %s papers, complete through %s.", papers, study.complete_through)


def estimate(study: StudyFolder, goal: Goal) -> pl.DataFrame:
    from qforecast_assets.planning.costs import estimate_cost

    return estimate_cost(study, goal)


def dry_run(study: StudyFolder, cutoffs: Sequence[str], until: str | None, relabel: bool) -> pl.DataFrame:
    study.require_sealed_settings()
    if study.complete_through is None:
        raise QforecastError("The cost depends on the papers, and there are none yet. Run `qforecast ingest` first.")
    added = named_cutoffs(study, cutoffs)
    for cutoff in added:
        require_forecastable(study, cutoff)
    if due := suppose_cutoffs(study, added):
        log.info(due)
    goal = goal_of(until, relabel)
    require_prospects(study)
    for step in agenda(study, goal):
        if not step.is_blocked:
            log.info("Would run %s for %s.", step.job, step.cutoff or "the published labels")
    for line in describe_waits(step for step in agenda(study, goal) if step.is_blocked):
        log.info(line)
    bill, left = estimate(study, goal), study.settings.llm.budget_dollars - study.dollars_spent
    log.info("About $%.2f before retries; $%.2f of the budget is left. Nothing was sent.", bill["dollars"].sum(), left)
    return bill


def run_steps(root: Path, goal: Goal) -> None:
    """A step that fails holds up only what depends on it. What a service refused is tried again after the rest."""
    repair_study(study := StudyFolder(root))
    launcher = cache(partial(launcher_for, study, goal.relabel))
    failures: Failures = {}
    before, progress = state_of(root), Progress()
    while take_steps(root, goal, launcher, failures, progress) and state_of(root) != before:
        before = state_of(root)
        failures = {key: error for key, error in failures.items() if not isinstance(error, UnavailableError)}
        if harvest_waits(study):
            harvest(StudyFolder(root))
            keep_up(StudyFolder(root))
    study = StudyFolder(root)
    # The set may be gone for good, and the attention forecast is whole without it.
    if (
        failures.keys() == {(IMPORT, None)}
        and isinstance(failures[IMPORT, None], UnavailableError)
        and has_census(study)
    ):
        log.warning("Going on with attention alone. %s", failures.pop((IMPORT, None)))
    if results_due(study, "metrics") and (study.ledger.labellings() or not failures):
        try:
            launcher().run("evaluate")
        except QforecastError:
            if not failures:
                raise
    if failures:
        raise type(next(iter(failures.values())))(describe_failures(study, failures))


def state_of(root: Path) -> object:
    study = StudyFolder(root)
    return study.ledger.head, last_batch(study)


def take_steps(
    root: Path, goal: Goal, launcher: Callable[[], Launcher], failures: Failures, progress: Progress
) -> bool:
    """False if it met what would stop every step: a full disk, or a model that cannot be had."""
    # Opened afresh each time, as the jobs open it: the settings may be edited during a long run.
    steps = steps_left(StudyFolder(root), goal, failures)
    while step := next((step for step in steps if not step.waits_for), None):
        started, outcome = time.monotonic(), None
        try:
            with tidying_up():
                done = launcher().run(step.job, step.cutoff)
        except QforecastError as error:
            failures[step.job, step.cutoff] = error
            if isinstance(error, UnavailableError):
                log.info("Put off for now: %s.", step_name(step.job, step.cutoff))
            elif isinstance(error, DiskFullError) or (isinstance(error, ServiceError) and not step.slow):
                return False
        else:
            progress.note(step, seconds := time.monotonic() - started)
            outcome = (
                done["report"] if step.job == IMPORT else f"{step.cutoff} {past_tense(step.job)} in {seconds:.1f} s"
            )
        steps = steps_left(StudyFolder(root), goal, failures)
        if outcome:
            log.info(outcome if step.job == IMPORT else f"{outcome} ({progress.describe(steps)})")
    return True


@contextmanager
def tidying_up() -> Iterator[None]:
    """A step leaves too few objects to start a collection, but they hold large tables. Older ones are not searched."""
    gc.freeze()
    try:
        yield
    finally:
        gc.collect()
        gc.unfreeze()


def step_name(job: str, cutoff: date | None) -> str:
    return f"{job} {cutoff}" if cutoff else job


def describe_failures(study: StudyFolder, failures: Failures) -> str:
    lines = [str(error) for error in failures.values()]
    if refused := [step_name(*key) for key, error in failures.items() if isinstance(error, UnavailableError)]:
        waiting = ", ".join(["the harvest"] * harvest_waits(study) + refused)
        lines.append(f"Waiting, with whatever needs them: {waiting}. The next `run`, or the UI, goes on from there.")
    return "\n".join(dict.fromkeys(lines))


def steps_left(study: StudyFolder, goal: Goal, failed: Collection[tuple[str, date | None]]) -> list[Step]:
    return [step for step in agenda(study, goal) if not step.is_blocked and (step.job, step.cutoff) not in failed]


def past_tense(job: str) -> str:
    target, kind = owner_of(job)
    if target.job == FORECAST:
        return f"labelled by {kind}" if kind else "forecast and sealed"
    return f"{target.name} counted" if kind else f"{target.name} forecast and sealed"
