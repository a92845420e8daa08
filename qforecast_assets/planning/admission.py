"""What every route to a seal does first."""

from collections.abc import Sequence
from datetime import date

from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.planning.choices import require_known_choices
from qforecast_assets.planning.design import settle_design
from qforecast_assets.planning.prospects import require_prospects
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import require_forecastable


def admit_cutoffs(study: StudyFolder, cutoffs: Sequence[date]) -> list[str]:
    """Adds them to the study, unless the rules refuse one or sealing would be in vain. Returns any warnings."""
    study.require_sealed_settings()
    require_known_choices(study.settings)
    for cutoff in cutoffs:
        require_forecastable(study, cutoff, with_embedder=False)
    if study.field.find_subfields and study.complete_through and not study.ledger.holds_cohorts():
        # Otherwise the subfields would depend on which papers were revised later.
        fetch_earlier_versions(study, *cutoffs)
    settle_design(study, cutoffs)
    for cutoff in cutoffs:
        require_forecastable(study, cutoff)
        if cutoff not in study.cutoffs:
            study.add_cutoff(cutoff)
    return require_prospects(study)
