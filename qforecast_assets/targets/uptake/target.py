"""Whether a later paper takes a question up, as a judge sees it."""

from datetime import date

from qforecast_assets.forecasting.seal.standing import is_of_archive
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.study.cohort import GENERATED, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import own_instrument, persistence_for, training_instrument
from qforecast_assets.study.ledger.instrument import UPTAKE, Instrument
from qforecast_assets.study.settings import (
    BASELINES,
    PERSISTENCE_V2,
    PUBLISHED_HORIZON_YEARS,
    Settings,
)
from qforecast_assets.targets.target import Target
from qforecast_assets.targets.uptake.models import MODELS


class Uptake(Target):
    name, rank = UPTAKE, 10
    event, past_event, label = "be taken up", "was taken up", "addressed"
    main_set = GENERATED
    models = MODELS
    baselines = (*BASELINES, PERSISTENCE_V2)
    outcomes = JUDGED_OUTCOMES.all()

    def instrument(self, settings: Settings, kind: str | None = None) -> Instrument:
        return own_instrument(settings, kind or "retrieval")

    def training_instrument(self, settings: Settings) -> Instrument:
        return training_instrument(settings)

    def cohorts(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        return study.cohorts(cutoff)

    def baseline_for(self, instrument: Instrument) -> str:
        """A local judge goes by similarity, which persists."""
        return persistence_for(instrument) if instrument.is_local else "source_prior"

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        return (
            model in MODELS.names
            and cutoff in [date(year, 12, 31) for year in MODELS[str(model)].designed_on]
            and study.settings.horizon_years == PUBLISHED_HORIZON_YEARS
            and is_of_archive(study, "astro-ph", cutoff)
        )


TARGET = Uptake()
