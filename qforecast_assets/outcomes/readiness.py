"""Whether a cohort needs labels, and what stands in their way."""

from qforecast_assets.literature.corpus.audit import corpus_audit, made_in_a_hole
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import embargo, observed_through, would_be_embargoed
from qforecast_assets.study.settings import openai_model

PROVISIONAL_DAYS = 90
NEEDS_CONSENT = "its papers have changed, and labelling it again costs money; `run --relabel` agrees to that"


def labels_due(study: StudyFolder, cohort: Cohort, instrument: str, patience_days: int = PROVISIONAL_DAYS) -> bool:
    """Provisional labels are made again once the corpus has grown by `patience_days`."""
    entry = study.ledger.labellings().get((cohort, instrument))
    if entry is None or not entry.complete or corpus_audit(study).is_outdated(entry) or made_in_a_hole(study, entry):
        return True
    if entry.closed or study.complete_through is None:
        return False
    return study.covers(entry.window_end) or (study.complete_through - entry.observed_through).days >= patience_days


def window_obstacle(study: StudyFolder, cohort: Cohort) -> str | None:
    """Why a cohort's outcome window cannot be read yet, or could not be if it were sealed now."""
    if reason := embargo(study, cohort):
        return reason
    if not study.ledger.all_seals(cohort) and would_be_embargoed(study, cohort.cutoff):
        return f"embargoed until the corpus is complete through {study.window_end(cohort.cutoff)}"
    if reason := corpus_audit(study).missing_papers(cohort.cutoff, observed_through(study, cohort.cutoff)):
        return f"not labelled while {reason}"
    return None


def missing_consent(study: StudyFolder, cohort: Cohort, instrument: Instrument) -> str | None:
    """A paid judge is not asked again about a closed window unless the user agrees."""
    entry = study.ledger.labellings().get((cohort, instrument))
    is_paid = openai_model(study.settings.judge) and instrument.is_judged
    if entry and entry.closed and is_paid and corpus_audit(study).is_outdated(entry):
        return NEEDS_CONSENT
    return None
