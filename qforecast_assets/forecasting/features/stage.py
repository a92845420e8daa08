"""Loading what features are computed from, and storing them."""

from collections.abc import Collection

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.llm.prompts import Asker
from qforecast_assets.common.scratch import code_digest
from qforecast_assets.forecasting.features.feature import FEATURES, Asked, Feature
from qforecast_assets.forecasting.features.featurise import columns_of, featurise, giving, need_embedder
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
from qforecast_assets.study.storage.store import digest_frame, part_name


def study_features(study: StudyFolder) -> dict[str, Feature]:
    """The built-in ones and the study's plug-ins. None of the latter is run yet."""
    plugins = {name: plugin_feature(name, study.plugin("features", name)) for name in study.settings.plugins.features}
    return FEATURES.all() | plugins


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
        evidence = dated_sources(evidence, Literature(study).publication_dates, cohort.cutoff, cohort, remedy)
    return Asked(questions, evidence, past, space, open_coder(study))


def past_of(study: StudyFolder, cohort: Cohort) -> Past:
    if cohort in study.cohorts(cohort.cutoff) and study.store.has(tables.CORPUS, [cohort.cutoff]):
        return Literature(study).recorded_past(cohort.cutoff)
    fetch_earlier_versions(study, cohort.cutoff)
    return Literature(study).known_past(cohort.cutoff)


def record_features(study: StudyFolder, cohort: Cohort, past: Past) -> pl.DataFrame:
    """The `features` table, and beside it every other feature that the study has."""
    features = study_features(study)
    if not study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
        rows = featurise(
            asked_at(study, cohort, past, open_space(study)), giving(features, tables.FEATURE_VALUES).values()
        )
        study.store.write(tables.FEATURE_TABLE, cohort.key, rows, [tables.PREDICTIONS], **cohort.columns)
    return with_added_features(study, cohort, study.store.read(tables.FEATURE_TABLE, cohort.key), columns_of(features))


def unsealed_features(study: StudyFolder, cohort: Cohort, space: Space | None, wanted: Collection[str]) -> pl.DataFrame:
    """The `features` table of a cohort that was not forecast here, or under another embedder."""
    features, past = giving(FEATURES.all(), set(wanted) & set(tables.FEATURE_VALUES)), past_of(study, cohort)

    def compute() -> list[pl.DataFrame]:
        empty = tables.FEATURE_TABLE.empty().drop(*cohort.columns)
        return [pl.concat([empty, featurise(asked_at(study, cohort, past, space), features.values())], how="diagonal")]

    name = "-".join(
        ["features", *cohort.key, digest_of([sorted(features), space and type(space.embedder).__name__])[:8]]
    )
    return study.scratch(name, [past.identity, space and space.description], compute)[0]


def added_columns(wanted: Collection[str]) -> list[str]:
    return sorted(set(wanted) - {*tables.FEATURE_VALUES, "question", "source"})


def origin_of(study: StudyFolder, cohort: Cohort, column: str) -> str:
    """A digest of all that a feature's values depend on."""
    is_plugin = column in study.settings.plugins.features
    code = study.plugin("features", column).record.definition if is_plugin else code_digest()
    return digest_of(
        [code, past_of(study, cohort).identity, digest_frame(study.store.read(tables.QUESTIONS, cohort.key))]
    )


def has_added_feature(study: StudyFolder, cohort: Cohort, column: str) -> bool:
    """Whether it is stored and current. Once a seal names it, it stays as it is."""
    store, key = study.store, (*cohort.key, column)
    if store.is_frozen(tables.ADDED_FEATURES, key):
        return True
    if not store.has(tables.ADDED_FEATURES, key):
        return False
    return bool(store.read(tables.ADDED_FEATURES, key)["made_from"].eq(origin_of(study, cohort, column)).all())


def added_feature(study: StudyFolder, cohort: Cohort, column: str) -> pl.DataFrame:
    """Computed from the cohort's recorded past, if the cohort lacks it."""
    store, key = study.store, (*cohort.key, column)
    if store.is_frozen(tables.ADDED_FEATURES, key):
        return store.read_frozen(part_name(tables.ADDED_FEATURES, key))
    if has_added_feature(study, cohort, column):
        return store.read(tables.ADDED_FEATURES, key)
    features, origin = giving(study_features(study), [column]), origin_of(study, cohort, column)
    asked = asked_at(study, cohort, past_of(study, cohort), open_space(study) if need_embedder(features) else None)
    values = featurise(asked, features.values()).select("question_id", value=column)
    return store.write(tables.ADDED_FEATURES, key, values, (), **cohort.columns, feature=column, made_from=origin)


def with_added_features(
    study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, wanted: Collection[str]
) -> pl.DataFrame:
    for column in added_columns(wanted):
        values = added_feature(study, cohort, column).select("question_id", pl.col("value").alias(column))
        rows = rows.join(values, on="question_id", how="left", maintain_order="left")
    return rows
