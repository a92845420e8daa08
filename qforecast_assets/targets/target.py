"""What a target is: one thing that is forecast about a question."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from datetime import date

from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.sealed import current_seals
from qforecast_assets.study.settings import Settings


class Target(ABC):
    # That of its folder.
    name: str
    # Targets are forecast and listed by rank.
    rank: int = 100
    # What a question may do, as in "likely to rise", and what it did, as in "a question that rose".
    event: str
    past_event: str
    # The word for a question that did, which is the outcome's column in training. `labels` has it as `addressed`.
    label: str
    # The question set that its results lead with.
    main_set: str
    models: Registry[Model]
    # Rule 8: these are sealed beside every forecast, and cannot be withdrawn.
    baselines: tuple[str, ...]
    # Its ways of labelling, by the kind that begins their instruments' names.
    outcomes: Mapping[str, Outcome]

    @abstractmethod
    def instrument(self, settings: Settings, kind: str | None = None) -> Instrument:
        """Of the labels that the study now makes: of this kind, or those that its forecasts are meant for."""

    @abstractmethod
    def cohorts(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        """Those that are forecast and labelled at a cutoff."""

    def training_instrument(self, settings: Settings) -> Instrument:
        return self.instrument(settings)

    def off_because(self, settings: Settings) -> str | None:
        """Why a study does not forecast it, if it does not."""
        return None

    def baseline_for(self, instrument: Instrument) -> str:
        """The model that a forecast must beat, under these labels, to have shown skill."""
        return self.baselines[-1]

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        """Whether the model's designers had seen this cutoff's outcomes (rule 11)."""
        return False

    def by_rank(self, names: Iterable[str]) -> list[str]:
        """Our models, and then any others by name."""
        return sorted(names, key=lambda name: (self.models[name].rank if name in self.models.names else math.inf, name))

    def headline(self, names: Collection[str]) -> str:
        """The newest of our models or, if there is none but the baselines, someone else's."""
        ours = [name for name in names if name in self.models.names and name not in self.baselines]
        return self.by_rank(ours or names)[-1]

    def forecasts(self, study: StudyFolder, cohort: Cohort, trained_on: str | None = None) -> list[Seal]:
        """The seals in force, one for each model."""
        return current_seals(study, cohort, trained_on, self.training_instrument(study.settings))


TARGETS = Registry[Target]("qforecast_assets.targets", "TARGET", file="target")


def all_targets() -> list[Target]:
    return sorted(TARGETS.all().values(), key=lambda target: target.rank)


def all_outcomes() -> dict[str, Outcome]:
    """By kind, in alphabetical order."""
    return dict(sorted((kind, outcome) for target in all_targets() for kind, outcome in target.outcomes.items()))
