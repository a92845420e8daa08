"""Whether a later paper takes a question up, as a judge sees it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from qforecast_assets.forecasting.seal.standing import is_of_archive
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.study.cohort import GENERATED, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import persistence_for, training_instrument
from qforecast_assets.study.ledger.instrument import UPTAKE, Instrument
from qforecast_assets.study.settings import (
    BASELINES,
    MATCHING_BASELINES,
    PUBLISHED_HORIZON_YEARS,
    Settings,
)
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import Basis, Inputs, Target
from qforecast_assets.targets.uptake.basis import own_basis, shared_basis
from qforecast_assets.targets.uptake.features import FEATURES
from qforecast_assets.targets.uptake.inputs import forecast_inputs
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_assets.targets.uptake.training.eligibility import awaited_cohorts
from qforecast_assets.targets.uptake.training.stage import too_few


class Uptake(Target):
    name, rank = UPTAKE, 10
    event, past_event, label = "be taken up", "was taken up", "addressed"
    main_set = GENERATED
    job, group, asset = "forecast", "forecast", "seal"
    models, features = MODELS, FEATURES
    other_columns = ("question", "source", "embedding")
    baselines, optional_baselines = BASELINES, MATCHING_BASELINES
    outcomes = JUDGED_OUTCOMES.all()
    within_source = True

    def inputs(self, study: StudyFolder, cohorts: Sequence[Cohort], wanted: Collection[str]) -> Iterator[Inputs]:
        for cohort in cohorts:
            yield Inputs(*forecast_inputs(study, cohort, training_instrument(study.settings), wanted))

    def can_forecast(self, study: StudyFolder, cohort: Cohort) -> bool:
        rows, training = forecast_inputs(study, cohort, training_instrument(study.settings))
        return not (rows.is_empty() or too_few(training))

    def basis(self, study: StudyFolder, cohort: Cohort) -> Basis:
        return shared_basis(study, cohort)

    def model_basis(self, study: StudyFolder, cohort: Cohort, model: str, columns: Collection[str]) -> Basis:
        return own_basis(study, cohort, model, columns)

    def instrument(self, settings: Settings, kind: str | None = None) -> Instrument:
        return super().instrument(settings, kind or "retrieval")

    def training_instrument(self, settings: Settings) -> Instrument:
        return training_instrument(settings)

    def cohorts(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        return study.cohorts(cutoff)

    def off_because(self, settings: Settings) -> None:
        """Imported questions are judged, whatever sets the study draws."""

    def has_questions(self, study: StudyFolder, cohort: Cohort) -> bool:
        return True

    def model_names(self, settings: Settings) -> set[str]:
        return settings.all_models

    def awaited(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        return awaited_cohorts(study, cutoff)

    def lacks_features(self, study: StudyFolder, cohort: Cohort) -> bool:
        stored = (study.store.has(tables.ADDED_FEATURES, (*cohort.key, name)) for name in self.plugin_features(study))
        return not all(stored) and cohort in study.forecast_cohorts(cohort.cutoff)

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
