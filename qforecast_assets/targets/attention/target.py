"""Whether the field turns towards a question, as a count of its papers shows."""

from datetime import date

from qforecast_assets.forecasting.seal.standing import is_of_archive
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import own_instrument
from qforecast_assets.study.ledger.instrument import ATTENTION, Instrument
from qforecast_assets.study.settings import (
    ATTENTION_BASELINES,
    Settings,
)
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.outcome import OUTCOME
from qforecast_assets.targets.target import Target


class Attention(Target):
    name, rank = ATTENTION, 20
    event, past_event, label = "rise", "rose", "rising"
    main_set = CENSUS
    models = MODELS
    baselines = ATTENTION_BASELINES
    outcomes = {ATTENTION: OUTCOME}

    def instrument(self, settings: Settings, kind: str | None = None) -> Instrument:
        return own_instrument(settings, ATTENTION)

    def off_because(self, settings: Settings) -> str | None:
        return OUTCOME.off_because(settings)

    def cohorts(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        return study.attention_cohorts(cutoff)

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        return (
            model in MODELS.names
            and cutoff.year in MODELS[str(model)].designed_on
            and study.settings.horizon_years == 2
            and is_of_archive(study, "hep-th", cutoff)
        )


TARGET = Attention()
