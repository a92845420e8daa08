"""What the models of attention are given. Once a cohort is sealed, a later model gets the same radii and training."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import partial

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.forecasting.features.featurise import features_for
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.history import count_left_out
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.study.storage.store import digest_frame
from qforecast_assets.targets.attention.pipeline import View, is_enough
from qforecast_assets.targets.attention.stage import CENSUS_VERSION, open_pipeline, record_census
from qforecast_assets.targets.predictions import record_inputs, with_recorded
from qforecast_assets.targets.target import Basis, Inputs, Target


def attention_inputs(
    study: StudyFolder, target: Target, cohorts: Sequence[Cohort], wanted: Collection[str]
) -> Iterator[Inputs]:
    view, instrument = View(open_pipeline(study), cohorts[0].cutoff), target.instrument(study.settings)
    added = features_for(target.all_features(study), set(wanted) - set(ATTENTION_FEATURES))
    for cohort in cohorts:
        if cohort.question_set == CENSUS:
            record_census(study, view.pipeline, cohort)
        questions, sources = read_cohort(study, cohort)
        if not study.store.is_frozen(tables.RADII, cohort.key):
            # Training comes first, so that one past window is in memory at a time.
            made = {tables.ATTENTION_TRAINING: view.training, tables.RADII: view.measure(questions, sources)}
            for table, frame in (made | {tables.STEM_WEIGHTS: view.weights}).items():
                study.store.write(table, cohort.key, frame, (), **cohort.columns, instrument=instrument)
        rows, training = stored_inputs(study, cohort)
        rows = questions["question_id", "question", "source"].join(rows, on="question_id", maintain_order="right")
        inputs = Inputs(rows, training, {GROWTH: partial(view.reasons, rows, sources)})
        for name, feature in added.items() if is_enough(rows, training) else ():
            if not study.store.is_frozen(tables.MODEL_INPUTS, (*cohort.key, instrument, name)):
                own = view.measure(rows["question_id", "question", "source"], sources, [feature])
                measured = Inputs(own, measure_training(study, view, training, name, feature))
                record_inputs(study, target, cohort, name, measured, list(feature.columns))
            inputs = with_recorded(study, target, cohort, name, inputs)
        yield inputs


def stored_inputs(study: StudyFolder, cohort: Cohort) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions that have a radius, and the training rows."""
    radii, training = (study.store.read(table, cohort.key) for table in (tables.RADII, tables.ATTENTION_TRAINING))
    return radii.drop_nulls("radius"), training


def measure_training(
    study: StudyFolder, view: View, training: pl.DataFrame, name: str, feature: Feature
) -> pl.DataFrame:
    """The training rows with a feature, each from the papers up to its own cutoff. Later cutoffs share the work."""
    pipeline, frames = view.pipeline, []
    code = study.plugin("features", name).record.definition if name in study.settings.plugins.features else None

    def measure(then: View, asked: pl.DataFrame) -> Frames:
        drawn, sources = pipeline.training_questions(then)
        asked = asked.join(drawn, on=asked.columns, how="left", maintain_order="left")
        return [then.measure(asked, sources, [feature])[list(feature.columns)]]

    for (cutoff,), rows in training.group_by("train_cutoff", maintain_order=True):
        asked = rows["question_id", "question", "train_set"]
        inputs = code, pipeline.past_years, digest_frame(asked), pipeline.field.identity(date.min, cutoff)
        (values,) = pipeline.keeper(inputs)(
            f"attention-feature-{name}-{cutoff}", partial(measure, View(pipeline, cutoff), asked)
        )
        frames.append(rows.hstack(values))
    return pl.concat(frames)


def attention_basis(study: StudyFolder, target: Target, cohort: Cohort) -> Basis:
    instrument, start = target.instrument(study.settings), add_years(cohort.cutoff, -study.settings.past_years)
    parts = [(table, cohort.key) for table in (tables.STEM_WEIGHTS, tables.RADII, tables.ATTENTION_TRAINING)]
    if earlier := study.ledger.seals_before(instrument, cohort):
        return Basis(
            parts, earlier[0].fixed_parts, earlier[0].model_dump(include={"past_papers", "left_out", "undated"})
        )
    about_past = {
        "past_papers": corpus_audit(study).papers_between(start, cohort.cutoff, cohort.cutoff),
        "left_out": count_left_out(read_history(study), start, cohort.cutoff),
        "undated": whole_field(study).listed(start, cohort.cutoff)["dated"].null_count(),
    }
    return Basis(parts, {"census": CENSUS_VERSION}, about_past)
