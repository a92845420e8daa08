"""What each cutoff needs next. `run`, `--dry-run`, `status`, the sensors, the schedule and backfills all ask here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.orchestration.choices import require_known_choices
from qforecast_assets.outcomes.readiness import PROVISIONAL_DAYS, labels_due, missing_consent, window_obstacle
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import own_instrument, training_instrument
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import cutoff_obstacle, has_final_questions, unsealed_attention, unsealed_models
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_outcomes
from qforecast_assets.targets.uptake.training.eligibility import awaited_cohorts, needs_published_labels

FORECAST, FORECAST_ATTENTION, IMPORT = "forecast", "forecast_attention", "import_questions"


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
    after: Sequence["Step"] = ()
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
    if study.settings.attention and CENSUS in imported:
        raise QforecastError(f"An imported set is called {CENSUS}, so this study cannot have attention = true.")
    if clashes := study.settings.own_sets & imported:
        raise QforecastError(f"An imported set is called {min(clashes)}. Give the plug-in another name.")
    published = [Step(IMPORT)] if needs_published_labels(study) else []
    labelling: dict[tuple[str, date], Step] = {}
    forecasts: list[Step] = []
    for cutoff in study.cutoffs:
        forecast = forecast_step(study, cutoff, published, labelling)
        attention = attention_step(study, cutoff, forecast)
        forecasts += filter(None, [forecast, attention])
        for kind in sorted(all_outcomes()):
            if step := label_step(study, cutoff, kind, attention if kind == ATTENTION else forecast, goal):
                labelling[own_instrument(study.settings, kind), cutoff] = step
    wanted = [step for step in labelling.values() if not (goal.until_seal or (goal.leave_slow and step.slow))]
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
    study: StudyFolder, cutoff: date, published: Sequence[Step], labelling: Mapping[tuple[str, date], Step]
) -> Step | None:
    cohorts = [c for c in study.forecast_cohorts(cutoff) if unsealed_models(study, c) or lacks_features(study, c)]
    if not cohorts:
        return None
    if obstacle := cutoff_obstacle(study, cutoff):
        return Step(FORECAST, cutoff, cohorts, obstacle)
    instrument = training_instrument(study.settings)
    if all(study.store.is_frozen(tables.TRAINING_ROWS, (*cohort.key, instrument)) for cohort in cohorts):
        return Step(FORECAST, cutoff, cohorts)
    awaited = awaited_cohorts(study, cutoff)
    after = [*published, *dict.fromkeys(labelling[instrument, cohort.cutoff] for cohort in awaited)]
    needed = ", ".join(map(str, awaited)) or "the published study"
    return Step(FORECAST, cutoff, cohorts, None, after, f"training needs the labels of {needed}")


def attention_step(study: StudyFolder, cutoff: date, forecast: Step | None) -> Step | None:
    """It makes its own training rows, so the census never waits for a judge or for another cutoff."""
    cohorts = unsealed_attention(study, cutoff)
    if not cohorts:
        return None
    obstacle = cutoff_obstacle(study, cutoff)
    if obstacle or forecast is None or any(has_final_questions(study, cohort) for cohort in cohorts):
        return Step(FORECAST_ATTENTION, cutoff, cohorts, obstacle)
    if forecast.is_blocked:
        return Step(FORECAST_ATTENTION, cutoff, cohorts, forecast.waits_for)
    return Step(FORECAST_ATTENTION, cutoff, cohorts, None, [forecast], "its questions are not sealed yet")


def lacks_features(study: StudyFolder, cohort: Cohort) -> bool:
    return not all(
        study.store.has(tables.ADDED_FEATURES, (*cohort.key, name)) for name in study.settings.plugins.features
    )


def label_step(study: StudyFolder, cutoff: date, kind: str, forecast: Step | None, goal: Goal) -> Step | None:
    outcome, instrument = all_outcomes()[kind], own_instrument(study.settings, kind)
    if outcome.off_because(study.settings):
        return None
    cohorts = study.cohorts_under(instrument, cutoff)
    due = [cohort for cohort in cohorts if labels_due(study, cohort, instrument, goal.patience_days)]
    if not due:
        return None
    if reason := outcome.missing_input(study):
        is_needed = instrument == training_instrument(study.settings)
        if is_needed and study.complete_through:
            raise QforecastError(f"The study trains on {instrument}, and makes no such labels: {reason}.")
        return Step(outcome.job, cutoff, due, reason, slow=outcome.slow) if is_needed else None
    obstacles = {cohort: window_obstacle(study, cohort) for cohort in due}
    if not goal.relabel:
        obstacles = {
            cohort: reason or missing_consent(study, cohort, instrument) for cohort, reason in obstacles.items()
        }
    ready = [cohort for cohort in due if not obstacles[cohort]]
    if not ready:
        return Step(outcome.job, cutoff, due, obstacles[due[0]], slow=outcome.slow)
    sealed = [cohort for cohort in ready if study.ledger.seals_before(instrument, cohort)]
    # The published labels may never come, so a cohort that has all its seals does not wait for them.
    if forecast and forecast.needs_import and (whole := [c for c in sealed if c not in forecast.cohorts]):
        return Step(outcome.job, cutoff, whole, slow=outcome.slow)
    # A model sealed after the labels would lose its standing, so a forecast that can still be made goes first.
    if forecast and not (forecast.obstacle and sealed):
        return Step(outcome.job, cutoff, ready, None, [forecast], "labels come after the seal", outcome.slow)
    return Step(outcome.job, cutoff, sealed, slow=outcome.slow)


def describe_waits(steps: Iterable[Step]) -> list[str]:
    """The first reason of each cutoff."""
    reasons: dict[date, str] = {}
    for step in steps:
        if step.cutoff and step.waits_for:
            reasons.setdefault(step.cutoff, step.waits_for)
    return [f"{cutoff} waits: {reason}." for cutoff, reason in sorted(reasons.items())]
