"""The first look: a large study's latest problems, themes and forecast, before its backtests and with no seal.

It reads no earlier census and asks for no earlier version, so `growth` is the model of the other fields alone.
"""

from datetime import date

from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder

# With fewer, the sealed forecast is soon there.
FEWEST_PAPERS = 10_000


def unsealed_cutoffs(study: StudyFolder) -> list[date]:
    """Those that a large study has yet to reach: they come after its last sealed census."""
    days = list(filter(study.covers, study.cutoffs))
    reached = max((day for day in days if study.ledger.all_seals(Cohort(day, CENSUS))), default=date.min)
    days = [day for day in days if day > reached and study.settings.attention]
    return days if days and corpus_audit(study).papers_between(date.min, days[-1]) >= FEWEST_PAPERS else []


def is_first_look(study: StudyFolder, day: date) -> bool:
    """Whether a forecast on this day would have to wait for earlier cutoffs."""
    days = unsealed_cutoffs(study)
    return len(days) > 1 and day >= days[-1]
