"""Whether the field turns towards a question, as a count of its papers shows."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

import polars as pl

from qforecast_assets.forecasting.seal.standing import is_of_archive
from qforecast_assets.literature.nearness import WORD_RULES
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.features import FEATURES
from qforecast_assets.targets.attention.inputs import attention_basis, attention_inputs, stored_inputs
from qforecast_assets.targets.attention.models import BASELINES, MODELS
from qforecast_assets.targets.attention.outcome import OUTCOME
from qforecast_assets.targets.attention.pipeline import is_enough
from qforecast_assets.targets.attention.stage import open_pipeline, record_census
from qforecast_assets.targets.target import Basis, Inputs, OwnSet, Target


class Attention(Target):
    name, rank = ATTENTION, 20
    event, past_event, label = "rise", "rose", "rising"
    main_set = CENSUS
    models, features = MODELS, FEATURES
    reserved_columns = {*tables.RADII.columns, *tables.ATTENTION_TRAINING.columns, "subject"}
    baselines = BASELINES
    outcomes = {ATTENTION: OUTCOME}
    own_sets = {
        CENSUS: OwnSet(
            "Every distinct open question that the past window's abstracts state, with the sentences that state it.",
            lambda study, cohort: record_census(study, open_pipeline(study, cohort.cutoff), cohort),
        )
    }
    counted_from = (tables.RADII, tables.STEM_WEIGHTS)
    recount_files = {"attention.json": WORD_RULES}
    blind_model = "date_blind"

    def inputs(self, study: StudyFolder, cohorts: Sequence[Cohort], wanted: Collection[str]) -> Iterator[Inputs]:
        return attention_inputs(study, self, cohorts, wanted)

    def can_forecast(self, study: StudyFolder, cohort: Cohort) -> bool:
        return is_enough(*stored_inputs(study, cohort))

    def basis(self, study: StudyFolder, cohort: Cohort) -> Basis:
        return attention_basis(study, self, cohort)

    def days_read(self, study: StudyFolder, cutoff: date) -> set[date]:
        return attention_days(study, cutoff)

    def was_designed_on(self, study: StudyFolder, cutoff: date, model: str | None) -> bool:
        return (
            model in MODELS.names
            and cutoff.year in MODELS[str(model)].designed_on
            and study.settings.horizon_years == 2
            and is_of_archive(study, "hep-th", cutoff)
        )

    def for_scoring(self, study: StudyFolder, table: pl.DataFrame, labellings: Sequence[Labelling]) -> pl.DataFrame:
        from qforecast_assets.targets.attention.scoring import with_counts

        return with_counts(study, table, labellings)


TARGET = Attention()
