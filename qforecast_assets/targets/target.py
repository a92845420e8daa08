"""What a target is: one thing that is forecast about a question."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.forecasting.features.featurise import features_for
from qforecast_assets.forecasting.features.plugin import plugin_feature
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import own_instrument
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.sealed import current_seals
from qforecast_assets.study.settings import Settings
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Parts


@dataclass(frozen=True)
class Inputs:
    """What a cohort's models are given."""

    # The questions that can be forecast, with their features.
    rows: pl.DataFrame
    # Questions whose windows had closed by the cutoff, with their features and outcome (rule 2).
    training: pl.DataFrame
    # By model, what gives its sealed reasons for the rows.
    reasons: Mapping[str, Callable[[], pl.Series]] = field(default_factory=dict)
    # What every model's `Training.shared` starts with.
    shared: Mapping[object, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Basis:
    """What a seal names, beside the questions, their evidence and the prediction."""

    parts: Parts
    # The names and versions of whatever else it rests on.
    fixed_parts: Mapping[str, str] = field(default_factory=dict)
    # Other fields of the seal.
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class OwnSet:
    description: str
    # Stores a cohort's questions and evidence, unless they are sealed.
    record: Callable[[StudyFolder, Cohort], None]


# Questions of one group are resampled together. The seen ratio is the size of the change that the label sums up.
RELATED, SEEN_RATIO = "related_group", "seen_ratio"
# Whether it ended above its level at the cutoff.
ABOVE_NOW = "above_now"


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
    features: Registry[Feature]
    # A plug-in feature under one of these names does not reach it.
    reserved_columns: Collection[str] = ()
    # Rule 8: these are sealed beside every forecast, and cannot be withdrawn.
    baselines: tuple[str, ...]
    # The same, in the studies that seal them.
    optional_baselines: tuple[str, ...] = ()
    # Its ways of labelling, by the kind that begins their instruments' names.
    outcomes: Mapping[str, Outcome]
    # Whether knowing a question's source is a forecast in itself. Then a gain is measured within each source, and
    # the controls are scored too, apart from the headline.
    within_source = False
    # A model that sees no dates. A forecast that does no better is in doubt.
    blind_model: str | None = None
    # Whether a verdict weighs the checks on shuffled dates and on shortened abstracts.
    has_placebos = False
    # Whether its own models were fitted on other fields, and so have some evidence before any backtest.
    is_pretrained = False

    # The question sets that it draws itself, by name.
    own_sets: Mapping[str, OwnSet] = {}
    # What a plug-in model may ask for beside the features. One that names no columns gets `source`, if it is here.
    other_columns: tuple[str, ...] = ("question",)
    # By measure: the sealed tables that its labels are counted from, and the files of a bundle that a recount needs.
    counted_from: Mapping[str, tuple[tables.Table, ...]] = {}
    recount_files: Mapping[str, Mapping[str, object]] = {}

    # What a new target must give.

    @abstractmethod
    def inputs(self, study: StudyFolder, cohorts: Sequence[Cohort], wanted: Collection[str]) -> Iterator[Inputs]:
        """For each of a cutoff's cohorts, with the wanted columns. It stores whatever `basis` will name."""

    @abstractmethod
    def can_forecast(self, study: StudyFolder, cohort: Cohort) -> bool:
        """Whether the stored inputs hold a question to forecast, and enough to train on."""

    @abstractmethod
    def basis(self, study: StudyFolder, cohort: Cohort) -> Basis:
        """Of every model's seal. It is asked while no paper can arrive."""

    # Its names in Dagster.

    @property
    def job(self) -> str:
        return f"forecast_{self.name}"

    @property
    def group(self) -> str:
        """Of the assets that its job makes."""
        return self.name

    @property
    def asset(self) -> str:
        """The one that seals it."""
        return f"{self.name}_forecast"

    # What is to be done, and when.

    def off_because(self, settings: Settings) -> str | None:
        """Why a study does not forecast it, if it does not."""
        return next(filter(None, (outcome.off_because(settings) for outcome in self.outcomes.values())), None)

    def drawn_sets(self, study: StudyFolder) -> set[str]:
        """Its own sets, but for any whose name an import had before it did."""
        return set(self.own_sets) - {c.question_set for c in study.ledger.imports()}

    def cohorts(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        """Those that are forecast and labelled at a cutoff: its own sets, and every set that is judged."""
        found = {seal.cohort for seal in study.ledger.seals(target=self.name) if seal.cutoff == cutoff}
        if not self.off_because(study.settings):
            found |= set(study.forecast_cohorts(cutoff))
            found |= {Cohort(cutoff, name) for name in self.drawn_sets(study) if cutoff in study.settings.cutoffs}
        return sorted(cohort for cohort in found if not study.ledger.is_withdrawn(cohort))

    def has_questions(self, study: StudyFolder, cohort: Cohort) -> bool:
        """A set that it does not draw itself must be sealed or imported first."""
        return cohort.question_set in self.drawn_sets(study) or study.store.is_frozen(tables.QUESTIONS, cohort.key)

    def awaited(self, study: StudyFolder, cutoff: date) -> list[Cohort]:
        """The earlier cohorts whose labels its training still needs. A count can make its own, and needs none."""
        return []

    def lacks_features(self, study: StudyFolder, cohort: Cohort) -> bool:
        """Whether there is any to compute, although no model is left to seal."""
        return False

    def to_label(self, study: StudyFolder, kind: str, cutoff: date) -> list[tuple[Cohort, Instrument]]:
        """Each cohort under the current instrument, and under any superseded one that it was sealed with."""
        current, superseded = self.instrument(study.settings, kind), self.outcomes[kind].superseded
        cohorts = self.cohorts(study, cutoff)
        seals = [seal for cohort in cohorts for seal in study.ledger.seals(cohort, self.name)]
        earlier = {(seal.cohort, seal.trained_on) for seal in seals if seal.trained_on.maker in superseded}
        return [(cohort, current) for cohort in cohorts] + sorted(earlier)

    # How it is forecast and sealed.

    def instrument(self, settings: Settings, kind: str | None = None) -> Instrument:
        """Of the labels that the study now makes: of this kind, or those that its forecasts are meant for."""
        return own_instrument(settings, kind or self.name, self.outcomes[kind or self.name].measure)

    def training_instrument(self, settings: Settings) -> Instrument:
        return self.instrument(settings)

    def days_read(self, study: StudyFolder, cutoff: date) -> set[date]:
        """The last day of every window that a forecast reads."""
        return {cutoff}

    def plugin_features(self, study: StudyFolder) -> dict[str, Feature]:
        names = sorted(set(study.settings.plugins.features) - {*self.reserved_columns, *self.features.names})
        return {name: plugin_feature(study, name) for name in names}

    def all_features(self, study: StudyFolder) -> dict[str, Feature]:
        return self.features.all() | self.plugin_features(study)

    def model_names(self, settings: Settings) -> Collection[str]:
        """Those of ours that a study seals."""
        return self.models.names

    def model_basis(self, study: StudyFolder, cohort: Cohort, model: str, columns: Collection[str]) -> Basis:
        """What one model rests on besides: by default, the features that were stored in `model_inputs` for it."""
        instrument = self.training_instrument(study.settings)
        keys = [(*cohort.key, instrument, name) for name in features_for(self.all_features(study), columns)]
        return Basis([(tables.MODEL_INPUTS, key) for key in keys if study.store.has(tables.MODEL_INPUTS, key)])

    def can_train_plugins(self, study: StudyFolder, cohort: Cohort) -> bool:
        """Whether the stored inputs hold enough for a model that, unlike ours, may know nothing beforehand."""
        return True

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        """Whether the model's designers had seen this cutoff's outcomes (rule 11)."""
        return False

    # How it is scored.

    def forecasts(self, study: StudyFolder, cohort: Cohort, trained_on: str | None = None) -> list[Seal]:
        """The seals in force, one for each model."""
        return current_seals(study, cohort, trained_on, self.training_instrument(study.settings))

    def cautions(self, study: StudyFolder) -> list[str]:
        """What every verdict on it must say of this study."""
        return []

    def by_rank(self, names: Iterable[str]) -> list[str]:
        """Our models, and then any others by name."""
        return sorted(names, key=lambda name: (self.models[name].rank if name in self.models.names else math.inf, name))

    def is_baseline(self, model: str) -> bool:
        return model in (*self.baselines, *self.optional_baselines)

    def headline(self, names: Collection[str]) -> str:
        """The newest of our models or, if there is none but the baselines, someone else's."""
        ours = [name for name in names if name in self.models.names and not self.is_baseline(name)]
        return self.by_rank(ours or names)[-1]

    def baseline_for(self, instrument: Instrument) -> str:
        """The model that a forecast must beat, under these labels, to have shown skill."""
        return self.baselines[-1]

    def for_scoring(self, study: StudyFolder, table: pl.DataFrame, labellings: Sequence[Labelling]) -> pl.DataFrame:
        """May add RELATED, SEEN_RATIO and ABOVE_NOW to labelled questions. `cohort` is their cutoff as text."""
        return table


TARGETS = Registry[Target]("qforecast_assets.targets", "TARGET", file="target")


def all_targets() -> list[Target]:
    return sorted(TARGETS.all().values(), key=lambda target: target.rank)


def all_outcomes() -> dict[str, Outcome]:
    """By kind, in alphabetical order."""
    return dict(sorted((kind, outcome) for target in all_targets() for kind, outcome in target.outcomes.items()))


def owner_of(job: str) -> tuple[Target, str | None]:
    """The target that a job forecasts or labels, and the kind of label that it makes, if it makes any."""
    jobs = {target.job: (target, None) for target in all_targets()}
    return (jobs | {outcome.job: (t, kind) for t in all_targets() for kind, outcome in t.outcomes.items()})[job]


def target_named(name: str) -> Target:
    if name not in TARGETS.names:
        raise QforecastError(f"There is no outcome {name!r}. Choose from {', '.join(sorted(TARGETS.names))}.")
    return TARGETS[name]
