"""Whether the field turns towards a question, as a count of its papers shows."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

import polars as pl

from qforecast_assets.literature.queries.words import WORD_RULES
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import MEASURE
from qforecast_assets.targets.attention.coverage.stage import recorded_causes
from qforecast_assets.targets.attention.features import FEATURES
from qforecast_assets.targets.attention.inputs import (
    attention_basis,
    attention_inputs,
    counted_rows,
    is_enough,
    stored_training,
)
from qforecast_assets.targets.attention.models import BASELINES, MODELS
from qforecast_assets.targets.attention.near40 import NEAR40, STEM_RULES
from qforecast_assets.targets.attention.other_fields import OTHER_FIELDS
from qforecast_assets.targets.attention.outcome import OUTCOME
from qforecast_assets.targets.attention.own_sets import record_items
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import open_pipeline
from qforecast_assets.targets.target import Basis, Inputs, OwnSet, Target


def record_own_set(study: StudyFolder, cohort: Cohort) -> None:
    record_items(study, View(open_pipeline(study, cohort.cutoff), cohort.cutoff), cohort)


class Attention(Target):
    name, rank = ATTENTION, 20
    event, past_event, label = "rise", "rose", "rising"
    main_set = CENSUS
    models, features = MODELS, FEATURES
    reserved_columns = {*tables.QUERIES.columns, *tables.ATTENTION_TRAINING.columns}
    baselines = BASELINES
    outcomes = {ATTENTION: OUTCOME}
    own_sets = {
        CENSUS: OwnSet(
            "The open problems that the past window's abstracts raise, with the sentences that raise them.",
            record_own_set,
        ),
        THEMES: OwnSet("The named subjects of the past window, from emerging to fading.", record_own_set),
    }
    counted_from = {MEASURE: (tables.QUERIES, tables.COVERAGE), NEAR40: (tables.RADII, tables.STEM_WEIGHTS)}
    recount_files = {MEASURE: {"matching.json": WORD_RULES}, NEAR40: {"attention.json": STEM_RULES}}
    blind_model = "date_blind"
    has_placebos = is_pretrained = True

    def inputs(self, study: StudyFolder, cohorts: Sequence[Cohort], wanted: Collection[str]) -> Iterator[Inputs]:
        return attention_inputs(study, self, cohorts, wanted)

    def can_forecast(self, study: StudyFolder, cohort: Cohort) -> bool:
        return len(counted_rows(study, cohort)) > 0

    def can_train_plugins(self, study: StudyFolder, cohort: Cohort) -> bool:
        return is_enough(stored_training(study, self, cohort))

    def basis(self, study: StudyFolder, cohort: Cohort) -> Basis:
        return attention_basis(study, self, cohort)

    def days_read(self, study: StudyFolder, cutoff: date) -> set[date]:
        return attention_days(study, cutoff)

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        field = open_pipeline(study).other_field(cutoff) if model == GROWTH else None
        return field is not None and cutoff.year <= OTHER_FIELDS[field].designed_through

    def forecasts(self, study: StudyFolder, cohort: Cohort, trained_on: str | None = None) -> list[Seal]:
        """A superseded count's are in force only until the cohort is sealed anew, however early they were made."""
        ours = [seal for seal in study.ledger.seals(cohort, self.name) if not seal.trained_on.is_outside]
        return super().forecasts(study, cohort, trained_on or (ours[-1].trained_on if ours else None))

    def cautions(self, study: StudyFolder) -> list[str]:
        return recorded_causes(study)

    def for_scoring(self, study: StudyFolder, table: pl.DataFrame, labellings: Sequence[Labelling]) -> pl.DataFrame:
        from qforecast_assets.targets.attention.scoring import with_counts

        return with_counts(study, table, labellings)


TARGET = Attention()
