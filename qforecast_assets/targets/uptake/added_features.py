"""Features that the closed `features` table has no column for. Each is one stored part for each cohort."""

from collections.abc import Collection

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.scratch import code_digest
from qforecast_assets.forecasting.features.featurise import always_computed, columns_of, features_for, featurise
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import digest_frame, part_name
from qforecast_assets.targets.uptake.feature_table import asked_at, past_of, record_table, study_features

STORED_AS = {pl.Float64: "value", pl.Binary: "vector", pl.String: "text"}


def added_features(study: StudyFolder, wanted: Collection[str]) -> list[str]:
    """The names of those that give the wanted columns."""
    return sorted(features_for(study_features(study), set(wanted) - set(tables.FEATURE_VALUES)))


def origin_of(study: StudyFolder, cohort: Cohort, name: str) -> str:
    """A digest of all that a feature's values depend on."""
    is_plugin = name in study.settings.plugins.features
    code = study.plugin("features", name).record.definition if is_plugin else code_digest()
    origin = [code, past_of(study, cohort).identity, digest_frame(study.store.read(tables.QUESTIONS, cohort.key))]
    if study_features(study)[name].needs_whole_field:
        # The recorded past lists only the papers of subfields.
        origin.append(Literature(study).identity_of_latest(past_of(study, cohort).end))
    if study_features(study)[name].needs_embedder:
        # Until the first seal, an earlier cutoff or more papers can have the embedder fitted again.
        origin.append(study.ledger.fixed_parts().get("embedder") or open_space(study).name)
    return digest_of(origin)


def has_added_feature(study: StudyFolder, cohort: Cohort, name: str) -> bool:
    """Whether it is stored and current. Once a seal names it, it stays as it is."""
    store, key = study.store, (*cohort.key, name)
    if store.is_frozen(tables.ADDED_FEATURES, key):
        return True
    if not store.has(tables.ADDED_FEATURES, key):
        return False
    return bool(store.read(tables.ADDED_FEATURES, key)["made_from"].eq(origin_of(study, cohort, name)).all())


def stored_feature(study: StudyFolder, cohort: Cohort, name: str) -> pl.DataFrame:
    """Computed from the cohort's recorded past, if the cohort lacks it."""
    store, key = study.store, (*cohort.key, name)
    if store.is_frozen(tables.ADDED_FEATURES, key):
        return store.read_frozen(part_name(tables.ADDED_FEATURES, key))
    if has_added_feature(study, cohort, name):
        return store.read(tables.ADDED_FEATURES, key)
    feature, origin = study_features(study)[name], origin_of(study, cohort, name)
    asked = asked_at(study, cohort, past_of(study, cohort), open_space(study) if feature.needs_embedder else None)
    wide = featurise(asked, [feature])
    long = [
        wide.select("question_id", pl.col(column).alias(STORED_AS[dtype.base_type()]), feature=pl.lit(column))
        for column, dtype in feature.schema.items()
    ]
    rows = pl.concat([tables.ADDED_FEATURES.empty(), *long], how="diagonal")
    return store.write(tables.ADDED_FEATURES, key, rows, (), **cohort.columns, made_from=origin)


def with_added_features(
    study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, wanted: Collection[str]
) -> pl.DataFrame:
    for name in added_features(study, wanted):
        stored = stored_feature(study, cohort, name)
        for column, dtype in study_features(study)[name].schema.items():
            values = stored.filter(feature=column).select(
                "question_id", pl.col(STORED_AS[dtype.base_type()]).alias(column)
            )
            rows = rows.join(values, on="question_id", how="left", maintain_order="left")
    return rows


def record_features(study: StudyFolder, cohort: Cohort, past: Past) -> None:
    """The `features` table, and the study's other features beside it."""
    record_table(study, cohort, past)
    for name in added_features(study, columns_of(always_computed(study_features(study)))):
        stored_feature(study, cohort, name)
