"""Loading what features are computed from, and storing them."""

from collections.abc import Collection

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.llm.prompts import Asker
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.forecasting.features.featurise import features_for, featurise
from qforecast_assets.forecasting.features.plugin import plugin_feature
from qforecast_assets.forecasting.questions.source_papers import dated_sources
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.features import FEATURES


def study_features(study: StudyFolder) -> dict[str, Feature]:
    """The built-in ones and the study's plug-ins. None of the latter is run yet."""
    return FEATURES.all() | {name: plugin_feature(study, name) for name in study.settings.plugins.features}


def open_coder(study: StudyFolder) -> Asker | None:
    if model := openai_model(study.settings.feature_coder):
        from qforecast_assets.common.llm.chat import Chat

        return Chat(study.model_access, model, "feature coder")
    return None


def asked_at(study: StudyFolder, cohort: Cohort, past: Past, space: Space | None) -> Asked:
    questions, evidence = read_cohort(study, cohort)
    if cohort in study.ledger.imports():
        # Its source papers may have been ingested only after it was imported.
        remedy = f"Use `qforecast withdraw set {cohort.question_set}`, and import it again without that question."
        evidence = dated_sources(evidence, Literature(study), cohort.cutoff, cohort, remedy)
    return Asked(questions, evidence, past, space, open_coder(study))


def past_of(study: StudyFolder, cohort: Cohort) -> Past:
    if cohort in study.cohorts(cohort.cutoff) and study.store.has(tables.CORPUS, [cohort.cutoff]):
        return Literature(study).recorded_past(cohort.cutoff)
    fetch_earlier_versions(study, cohort.cutoff)
    return Literature(study).known_past(cohort.cutoff)


def unsealed_features(study: StudyFolder, cohort: Cohort, space: Space | None, wanted: Collection[str]) -> pl.DataFrame:
    """The `features` table of a cohort that was not forecast here, or under another embedder."""
    features, past = features_for(FEATURES.all(), set(wanted) & set(tables.FEATURE_VALUES)), past_of(study, cohort)

    def compute() -> list[pl.DataFrame]:
        empty = tables.FEATURE_TABLE.empty().drop(*cohort.columns)
        return [pl.concat([empty, featurise(asked_at(study, cohort, past, space), features.values())], how="diagonal")]

    name = "-".join(
        ["features", *cohort.key, digest_of([sorted(features), space and type(space.embedder).__name__])[:8]]
    )
    return study.scratch(name, [past.identity, space and space.description], compute)[0]


def record_table(study: StudyFolder, cohort: Cohort, past: Past) -> None:
    if not study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
        features = features_for(FEATURES.all(), tables.FEATURE_VALUES)
        rows = featurise(asked_at(study, cohort, past, open_space(study)), features.values())
        study.store.write(tables.FEATURE_TABLE, cohort.key, rows, [tables.PREDICTIONS], **cohort.columns)
