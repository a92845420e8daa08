"""What each cutoff needs next, or what it waits for. `run`, `status` and the sensors all ask here."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.training.eligibility import awaited_cohorts, made_in_a_hole
from qforecast_assets.literature.corpus.survey import survey
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import citation_instrument, retrieval_instrument, training_instrument
from qforecast_assets.study.settings import openai_model

Job = Literal["forecast", "label", "cite"]
# Unless asked for by name, provisional labels are made again only when the corpus has grown this much.
PROVISIONAL_DAYS = 90
NEEDS_CONSENT = "its papers have changed, and labelling it again costs money; `run --relabel` agrees to that"


@dataclass(frozen=True)
class Step:
    cutoff: date
    job: Job
    # None if it can run now.
    waits_for: str | None = None


def unsealed_models(study: StudyFolder, cohort: Cohort) -> list[str]:
    imported = study.ledger.imports().get(cohort)
    instrument = training_instrument(study.settings)
    sealed = {seal.model for seal in study.ledger.seals(cohort) if seal.trained_on == instrument}
    if None in sealed or (imported and imported.purpose == "bundle"):
        return []
    return [model for model in study.settings.models if model not in sealed]


def cutoff_obstacle(study: StudyFolder, cutoff: date) -> str | None:
    complete = study.complete_through
    if cutoff in study.ledger.withdrawn_cutoffs():
        return "it was withdrawn"
    if complete is None:
        return "the study has no papers yet; run `qforecast ingest`"
    if cutoff > complete:
        return f"the corpus is complete only through {complete}; ingest later papers"
    if cutoff < study.corpus_state.earliest_paper:
        return f"the earliest paper is of {study.corpus_state.earliest_paper}; ingest earlier ones"
    if study.too_early(cutoff):
        return (
            f"{study.settings.embedder} was fitted on papers up to {study.fitted_through or study.first_day} "
            "and has seen this cutoff's future; use a new study for it"
        )
    return None


def require_forecastable(study: StudyFolder, cutoff: date) -> None:
    if obstacle := cutoff_obstacle(study, cutoff):
        raise QforecastError(f"No forecast can be made at {cutoff}: {obstacle}.")


def embargo(study: StudyFolder, cohort: Cohort) -> str | None:
    """Rule 5. The cohort's first seal decides."""
    first = next(iter(study.ledger.seals(cohort)), None)
    if first and (first.embargoed or not study.covers(first.cutoff)) and not study.covers(first.window_end):
        return f"embargoed until the corpus is complete through {first.window_end}"
    return None


def labels_due(study: StudyFolder, cohort: Cohort, instrument: str, patience_days: int = PROVISIONAL_DAYS) -> bool:
    entry = study.ledger.labellings().get((cohort, instrument))
    if entry is None or not entry.complete or survey(study).is_outdated(entry) or made_in_a_hole(study, entry):
        return True
    if entry.closed or study.complete_through is None:
        return False
    return study.covers(entry.window_end) or (study.complete_through - entry.observed_through).days >= patience_days


def forecast_step(study: StudyFolder, cutoff: date) -> Step | None:
    instrument = training_instrument(study.settings)
    open_cohorts = [cohort for cohort in study.cohorts(cutoff) if unsealed_models(study, cohort)]
    if not open_cohorts:
        return None
    untrained = any(all(s.trained_on != instrument for s in study.ledger.seals(c)) for c in open_cohorts)
    awaited = awaited_cohorts(study, cutoff) if untrained else []
    training = f"training needs the labels of {', '.join(map(str, awaited))}" if awaited else None
    return Step(cutoff, "forecast", cutoff_obstacle(study, cutoff) or training)


def label_step(
    study: StudyFolder, cutoff: date, job: Job, patience_days: int = PROVISIONAL_DAYS, relabel: bool = False
) -> Step | None:
    if job == "cite" and study.settings.citations == "none":
        return None
    instrument = (retrieval_instrument if job == "label" else citation_instrument)(study.settings)
    obstacles = [
        label_obstacle(study, cohort) or (None if relabel else missing_consent(study, cohort, instrument))
        for cohort in study.cohorts(cutoff)
        if labels_due(study, cohort, instrument, patience_days)
    ]
    return Step(cutoff, job, None if None in obstacles else obstacles[0]) if obstacles else None


def label_obstacle(study: StudyFolder, cohort: Cohort) -> str | None:
    if not study.ledger.seals(cohort):
        return "labels come after the seal"
    # A model sealed after the labels would lose its standing, so a forecast that can still be made goes first.
    if unsealed_models(study, cohort) and not cutoff_obstacle(study, cohort.cutoff):
        return embargo(study, cohort) or "labels come after every model's seal"
    return window_obstacle(study, cohort)


def observed_through(study: StudyFolder, cutoff: date) -> date:
    return min(study.window_end(cutoff), study.complete_through or cutoff)


def window_obstacle(study: StudyFolder, cohort: Cohort) -> str | None:
    """Why a sealed cohort's outcome window cannot be read yet."""
    if reason := embargo(study, cohort):
        return reason
    if reason := survey(study).missing_papers(cohort.cutoff, observed_through(study, cohort.cutoff)):
        return f"not labelled while {reason}"
    return None


def missing_consent(study: StudyFolder, cohort: Cohort, instrument: str) -> str | None:
    """A paid judge is not asked again about a closed window unless the user agrees."""
    entry = study.ledger.labellings().get((cohort, instrument))
    if entry and entry.closed and openai_model(study.settings.judge) and survey(study).is_outdated(entry):
        return NEEDS_CONSENT
    return None


def agenda(study: StudyFolder, relabel: bool = False) -> list[Step]:
    """Every outstanding step, in a legal order. Citation labels are slow to fetch, and come last."""
    steps = [
        step
        for day in study.cutoffs
        for step in (forecast_step(study, day), label_step(study, day, "label", relabel=relabel))
    ]
    return [step for step in steps + [label_step(study, day, "cite", relabel=relabel) for day in study.cutoffs] if step]
