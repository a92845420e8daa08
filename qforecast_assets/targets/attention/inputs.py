"""What the models of attention are given. Once a cohort is sealed, a later model gets the same queries and training."""

from collections.abc import Collection, Iterator, Sequence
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
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.study.storage.store import Parts, digest_frame
from qforecast_assets.targets.attention.counting import with_left_out
from qforecast_assets.targets.attention.own_sets import DETAILS, VERSIONS, record_items, sealed_version
from qforecast_assets.targets.attention.pipeline import View, counted
from qforecast_assets.targets.attention.reasons import reasons
from qforecast_assets.targets.attention.stage import open_pipeline, statement_embedder
from qforecast_assets.targets.predictions import record_inputs, with_recorded
from qforecast_assets.targets.target import Basis, Inputs, Target

# A plug-in model starts from nothing.
FEWEST_TRAINING_ROWS = 20


def attention_inputs(
    study: StudyFolder, target: Target, cohorts: Sequence[Cohort], wanted: Collection[str]
) -> Iterator[Inputs]:
    view, instrument = View(open_pipeline(study), cohorts[0].cutoff), target.instrument(study.settings)
    added = features_for(target.all_features(study), set(wanted) - set(ATTENTION_FEATURES))
    for cohort in cohorts:
        if cohort.question_set in target.drawn_sets(study):
            record_items(study, view, cohort)
        questions, sources = read_cohort(study, cohort)
        if not study.store.is_frozen(tables.QUERIES, cohort.key):
            constants = cohort.columns | {"instrument": instrument}
            study.store.write(tables.ATTENTION_TRAINING, (*cohort.key, instrument), view.training, (), **constants)
            study.store.write(tables.COVERAGE, cohort.key, view.window.coverage.rows, (), **cohort.columns)
            study.store.write(tables.QUERIES, cohort.key, view.measure(questions, sources), (), **cohort.columns)
        rows, training = counted_rows(study, cohort), stored_training(study, target, cohort)
        rows = questions["question_id", "question", "source"].join(rows, on="question_id", maintain_order="right")
        inputs = Inputs(rows, training, {GROWTH: partial(reasons, rows, sources, view.past)}, view.shared)
        for name, feature in added.items() if len(rows) and is_enough(training) else ():
            if not study.store.is_frozen(tables.MODEL_INPUTS, (*cohort.key, instrument, name)):
                own = view.with_features(rows["question_id", "question", "source", "query", "left_out"], [feature])
                measured = Inputs(own, measure_training(study, view, training, name, feature))
                record_inputs(study, target, cohort, name, measured, list(feature.columns))
            inputs = with_recorded(study, target, cohort, name, inputs)
        yield inputs


def counted_rows(study: StudyFolder, cohort: Cohort) -> pl.DataFrame:
    return counted(study.store.read(tables.QUERIES, cohort.key))


def stored_training(study: StudyFolder, target: Target, cohort: Cohort) -> pl.DataFrame:
    return study.store.read(tables.ATTENTION_TRAINING, (*cohort.key, target.instrument(study.settings)))


def is_enough(training: pl.DataFrame) -> bool:
    return len(training) >= FEWEST_TRAINING_ROWS and training["rising"].n_unique() > 1


def measure_training(
    study: StudyFolder, view: View, training: pl.DataFrame, name: str, feature: Feature
) -> pl.DataFrame:
    """The training rows with a feature, each from the papers up to its own cutoff. Later cutoffs share the work."""
    pipeline, frames = view.pipeline, []
    code = study.plugin("features", name).record.definition if name in study.settings.plugins.features else None

    def measure(then: View, asked: pl.DataFrame) -> Frames:
        drawn, sources = then.training_questions()
        asked = asked.join(drawn["question_id", "source"], on="question_id", how="left", maintain_order="left")
        return [then.with_features(with_left_out(asked, sources), [feature])[list(feature.columns)]]

    for (cutoff,), rows in training.group_by("train_cutoff", maintain_order=True):
        asked = rows["question_id", "question", "query"]
        inputs = code, digest_frame(asked), pipeline.identity(cutoff)
        (values,) = pipeline.keeper(inputs)(
            f"attention-feature-{name}-{cutoff}", partial(measure, View(pipeline, cutoff), asked)
        )
        frames.append(rows.hstack(values))
    return pl.concat(frames)


def attention_basis(study: StudyFolder, target: Target, cohort: Cohort) -> Basis:
    instrument, start = target.instrument(study.settings), add_years(cohort.cutoff, -study.settings.past_years)
    details = [table for table in (*DETAILS.values(), tables.AREAS) if study.store.has(table, cohort.key)]
    parts: Parts = [
        *((table, cohort.key) for table in (tables.QUERIES, tables.COVERAGE, *details)),
        (tables.ATTENTION_TRAINING, (*cohort.key, instrument)),
    ]
    if earlier := study.ledger.seals_before(instrument, cohort):
        return Basis(
            parts, earlier[0].fixed_parts, earlier[0].model_dump(include={"past_papers", "left_out", "undated"})
        )
    about_past = {
        "past_papers": corpus_audit(study).papers_between(start, cohort.cutoff, cohort.cutoff),
        "left_out": count_left_out(read_history(study), start, cohort.cutoff),
        "undated": whole_field(study).listed(start, cohort.cutoff)["dated"].null_count(),
    }
    fixed_parts = {"prior": open_pipeline(study).prior(cohort.cutoff), "statement_embedder": statement_embedder(study)}
    if cohort.question_set in target.drawn_sets(study):
        # Questions that were sealed under an earlier instrument keep their version.
        fixed_parts[cohort.question_set] = sealed_version(study, cohort) or VERSIONS[cohort.question_set]
    return Basis(parts, fixed_parts, about_past)
