"""What each cutoff needs next. `run`, `--dry-run`, `status`, the sensors, the schedule and backfills all ask here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from operator import itemgetter

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.outcomes.readiness import PROVISIONAL_DAYS, labels_due, missing_consent, window_obstacle
from qforecast_assets.planning.choices import require_known_choices
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import cutoff_obstacle
from qforecast_assets.targets.models import unsealed_models
from qforecast_assets.targets.target import Target, all_targets
from qforecast_assets.targets.uptake.training.eligibility import needs_published_labels

FORECAST, IMPORT = "forecast", "import_questions"


@dataclass(frozen=True)
class Goal:
    # Make only the labels that training needs.
    until_seal: bool = False
    # The same, for the outcomes that wait on an outside service.
    leave_slow: bool = False
    # The user has agreed to pay a judge again.
    relabel: bool = False
    patience_days: int = PROVISIONAL_DAYS


@dataclass(frozen=True, eq=False)
class Step:
    job: str
    cutoff: date | None = None
    cohorts: Sequence[Cohort] = ()
    # What stands in its way, that no other step will remove.
    obstacle: str | None = None
    # The steps that must come first, and why.
    after: Sequence[Step] = ()
    why_after: str | None = None
    slow: bool = False

    @property
    def waits_for(self) -> str | None:
        """None if it can run now."""
        return self.obstacle or (self.why_after if self.after else None)

    @cached_property
    def is_blocked(self) -> bool:
        """Whether it would still wait after every other step."""
        return self.obstacle is not None or any(step.is_blocked for step in self.after)

    @cached_property
    def needs_import(self) -> bool:
        return any(step.job == IMPORT or step.needs_import for step in self.after)


def agenda(study: StudyFolder, goal: Goal = Goal()) -> list[Step]:
    """Every outstanding step towards the goal, each after those that it needs."""
    require_known_choices(study.settings)
    imported = {cohort.question_set for cohort in study.ledger.imports()}
    for target in all_targets():
        if (taken := imported & set(target.own_sets) & {target.main_set}) and not target.off_because(study.settings):
            raise QforecastError(
                f"An imported set is called {min(taken)}, so this study cannot forecast {target.name}."
            )
    if clashes := study.settings.own_sets & imported:
        raise QforecastError(f"An imported set is called {min(clashes)}. Give the plug-in another name.")
    # By instrument and cutoff. The published labels are of no one cutoff.
    labelling: dict[tuple[str, date | None], Step] = {}
    if needs_published_labels(study):
        labelling[study.settings.train_on, None] = Step(IMPORT)
    forecasts: list[Step] = []
    for cutoff in study.cutoffs:
        here: dict[str, Step] = {}
        for target in all_targets():
            if step := forecast_step(study, target, cutoff, list(here.values()), labelling):
                here[target.name] = step
        forecasts += here.values()
        for target, kind in sorted(((t, kind) for t in all_targets() for kind in t.outcomes), key=itemgetter(1)):
            if step := label_step(study, target, kind, cutoff, here.get(target.name), goal):
                labelling[target.instrument(study.settings, kind), cutoff] = step
    wanted = [
        step for step in labelling.values() if step.cutoff and not (goal.until_seal or (goal.leave_slow and step.slow))
    ]
    return with_prerequisites(forecasts + wanted)


def with_prerequisites(steps: Sequence[Step]) -> list[Step]:
    """Earlier cutoffs first, and slow steps as late as they can be."""
    ordered: dict[Step, None] = {}

    def visit(step: Step) -> None:
        if step not in ordered:
            for earlier in step.after:
                visit(earlier)
            ordered[step] = None

    for step in sorted(steps, key=lambda step: (step.slow, step.cutoff or date.min)):
        visit(step)
    return list(ordered)


def forecast_step(
    study: StudyFolder,
    target: Target,
    cutoff: date,
    others: Sequence[Step],
    labelling: Mapping[tuple[str, date | None], Step],
) -> Step | None:
    """`others` are the steps of earlier targets at this cutoff, which may be the ones to draw its questions."""
    cohorts = [
        c for c in target.cohorts(study, cutoff) if unsealed_models(study, target, c) or target.lacks_features(study, c)
    ]
    if not cohorts:
        return None
    step = partial(Step, target.job, cutoff, cohorts)
    if obstacle := cutoff_obstacle(study, cutoff):
        return step(obstacle)
    if not any(target.has_questions(study, cohort) for cohort in cohorts):
        drawing = [other for other in others if set(other.cohorts) & set(cohorts)][:1]
        if drawing and not drawing[0].is_blocked:
            return step(None, drawing, "its questions are not sealed yet")
        return step(drawing[0].waits_for if drawing else "no step seals its questions")
    instrument = target.training_instrument(study.settings)
    # A model that is added later shares the training set of the cohort's first seal.
    if all(any(seal.trained_on == instrument for seal in study.ledger.seals(c, target.name)) for c in cohorts):
        return step()
    awaited = target.awaited(study, cutoff)
    keys = [(instrument, day) for day in (None, *dict.fromkeys(cohort.cutoff for cohort in awaited))]
    needed = ", ".join(map(str, awaited)) or "the published study"
    return step(None, [labelling[key] for key in keys if key in labelling], f"training needs the labels of {needed}")


def label_step(
    study: StudyFolder, target: Target, kind: str, cutoff: date, forecast: Step | None, goal: Goal
) -> Step | None:
    outcome, instrument = target.outcomes[kind], target.instrument(study.settings, kind)
    if outcome.off_because(study.settings):
        return None
    due = [pair for pair in target.to_label(study, kind, cutoff) if labels_due(study, *pair, goal.patience_days)]
    if not due:
        return None

    def step(pairs: Iterable[tuple[Cohort, Instrument]], obstacle: str | None = None, *after: Step) -> Step:
        cohorts = sorted({cohort for cohort, _ in pairs})
        return Step(outcome.job, cutoff, cohorts, obstacle, after, "labels come after the seal", outcome.slow)

    if reason := outcome.missing_input(study):
        is_needed = instrument == target.training_instrument(study.settings)
        if is_needed and study.complete_through:
            raise QforecastError(f"The study trains on {instrument}, and makes no such labels: {reason}.")
        return step(due, reason) if is_needed else None
    obstacles = {
        pair: window_obstacle(study, pair[0]) or (None if goal.relabel else missing_consent(study, *pair))
        for pair in due
    }
    ready = [pair for pair in due if not obstacles[pair]]
    if not ready:
        return step(due, obstacles[due[0]])
    sealed = [(cohort, name) for cohort, name in ready if study.ledger.seals_before(name, cohort)]
    # The published labels may never come, so a cohort that has all its seals does not wait for them.
    if forecast and forecast.needs_import and (whole := [pair for pair in sealed if pair[0] not in forecast.cohorts]):
        return step(whole)
    # A model sealed after the labels would lose its standing, so a forecast that can still be made goes first.
    if forecast and not (forecast.obstacle and sealed):
        return step(ready, None, forecast)
    return step(sealed) if sealed else None


def describe_waits(steps: Iterable[Step]) -> list[str]:
    """The first reason of each cutoff."""
    reasons: dict[date, str] = {}
    for step in steps:
        if step.cutoff and step.waits_for:
            reasons.setdefault(step.cutoff, step.waits_for)
    return [f"{cutoff} waits: {reason}." for cutoff, reason in sorted(reasons.items())]
