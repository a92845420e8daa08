"""What the ledger and the settings allow at a cutoff. The stages ask here before they write."""

from datetime import date

from qforecast_assets.common.dates import add_years, share_elapsed
from qforecast_assets.common.errors import NotYetError
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import FIELD_FILE, StudyFolder

PROSPECTIVE_BEFORE = 0.1
EMBARGO_BELOW = 0.5
MAX_UNLABELLABLE = 0.05
MIN_OF_EACH_OUTCOME = 5
MAX_QUESTION_CHARACTERS = 4000
TRAINING_CUTOFFS = 5


def earlier_cutoffs(day: date, horizon_years: int) -> list[date]:
    """Those on which attention trains: yearly, oldest first. The window of the last closes on the day."""
    return [add_years(day, -horizon_years - back) for back in reversed(range(TRAINING_CUTOFFS))]


def attention_days(study: StudyFolder, day: date) -> set[date]:
    """The last day of every window that an attention forecast on this day reads."""
    earlier = earlier_cutoffs(day, study.settings.horizon_years)
    return {day, *earlier, *map(study.window_end, earlier)}


def subfields_obstacle(study: StudyFolder, day: date) -> str | None:
    found = study.field.found_through
    if found is None or found <= day:
        return None
    remedy = "use a new study for it"
    if not study.ledger.holds_cohorts():
        remedy = f"choose a later day, or delete the subfields in {FIELD_FILE} to have them found again"
    return f"the subfields were found in papers up to {found} and have seen this day's future; {remedy}"


def cutoff_obstacle(study: StudyFolder, cutoff: date, with_embedder: bool = True) -> str | None:
    complete = study.complete_through
    if cutoff in study.ledger.withdrawn_cutoffs():
        return "it was withdrawn"
    if complete is None:
        return "the study has no papers yet; run `qforecast ingest`"
    if cutoff > complete:
        return f"the corpus is complete only through {complete}; ingest later papers"
    if cutoff < study.corpus_state.earliest_paper:
        return f"the earliest paper is of {study.corpus_state.earliest_paper}; ingest earlier ones"
    if with_embedder and study.too_early(cutoff):
        return subfields_obstacle(study, cutoff) or (
            f"{study.settings.embedder} was fitted on papers up to {study.fitted_through or study.first_day} "
            "and has seen this cutoff's future; use a new study for it"
        )
    return None


def require_forecastable(study: StudyFolder, cutoff: date, with_embedder: bool = True) -> None:
    if obstacle := cutoff_obstacle(study, cutoff, with_embedder):
        raise NotYetError(f"No forecast can be made at {cutoff}: {obstacle}.")


def would_be_embargoed(study: StudyFolder, cutoff: date) -> bool:
    """If it were sealed now."""
    return share_elapsed(cutoff, study.window_end(cutoff), study.complete_through) < EMBARGO_BELOW


def embargo(study: StudyFolder, cohort: Cohort) -> str | None:
    """Rule 5. The cohort's first seal decides."""
    first = next(iter(study.ledger.all_seals(cohort)), None)
    if first and (first.embargoed or not study.covers(first.cutoff)) and not study.covers(first.window_end):
        return f"embargoed until the corpus is complete through {first.window_end}"
    return None


def observed_through(study: StudyFolder, cutoff: date) -> date:
    return min(study.window_end(cutoff), study.complete_through or cutoff)
