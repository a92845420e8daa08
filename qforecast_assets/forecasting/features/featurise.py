"""All of a question set's features, or only those that one model needs."""

from collections.abc import Callable, Collection

import polars as pl

from qforecast_assets.forecasting.features.context import cluster_features, environment_features, neighbourhood_features
from qforecast_assets.forecasting.features.coverage import coverage_feature
from qforecast_assets.forecasting.features.momentum import momentum_features
from qforecast_assets.forecasting.features.persistence import persistence_feature
from qforecast_assets.forecasting.features.wording import wording_features
from qforecast_assets.forecasting.questions.generate import read_cohort
from qforecast_assets.forecasting.questions.source_papers import dated_sources
from qforecast_assets.literature.corpus.past import Past
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.space import Space, open_space
from qforecast_assets.literature.local_judge import LocalJudge
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import feature_columns as columns
from qforecast_assets.study.storage import tables

EVERYTHING = tuple(tables.FEATURE_VALUES)
FROM_EMBEDDER = [*columns.MOMENTUM, "embedding"]
# Rounding keeps a processor's last bits out of the seals.
DECIMALS = 6


def featurise(
    questions: pl.DataFrame,
    evidence: pl.DataFrame,
    past: Past,
    space: Space | None,
    wanted: Collection[str] = EVERYTHING,
) -> pl.DataFrame:
    """question_id and every feature column, in the questions' order. Those not wanted are null."""
    study = past.study
    schema = {name: tables.FEATURE_TABLE.schema[name] for name in ("question_id", *EVERYTHING)}

    def wants(*groups: Collection[str]) -> bool:
        return any(name in wanted for group in groups for name in group)

    if space and wants(FROM_EMBEDDER):
        vectors = embed(space.embedder, questions["question"].to_list(), "questions")
        questions = questions.with_columns(embedding=pl.Series(vectors, dtype=pl.Binary))
    if wants(columns.CODED) and study.settings.feature_coder != "none" and len(questions):
        from qforecast_assets.forecasting.features.coded import coded_features

        questions = questions.hstack(coded_features(study, questions["question"].to_list()))

    def featurise_cell(subfield: str, cell: pl.DataFrame) -> pl.DataFrame:
        window, field = past[subfield], study.field
        makers: list[tuple[Collection[str], Callable[[], pl.DataFrame]]] = [
            (columns.PERSISTENCE, lambda: persistence_feature(
                cell, evidence, window, past.rarity, study.settings.horizon_years, LocalJudge()
            )),
            (columns.COVERAGE, lambda: coverage_feature(cell, window, past.rarity)),
            (columns.STRUCTURE, lambda: wording_features(cell, field, past.end.year)),
            (columns.STRUCTURE, lambda: neighbourhood_features(cell, window, field)),
            (columns.STRUCTURE, lambda: cluster_features(cell, evidence)),
            (columns.ENVIRONMENT, lambda: environment_features(len(cell), window, past.field_papers_recent)),
        ]  # fmt: skip
        made = cell.hstack([column for group, make in makers if wants(group) for column in make()])
        if space and wants(columns.MOMENTUM):
            vectors = as_matrix(cell["embedding"].to_list()), space.paper_vectors(window)
            made = made.hstack(momentum_features(*vectors, window.ages, space.low, space.high))
        return made.select(pl.col(name).cast(dtype) for name, dtype in schema.items() if name in made.columns)

    cells = [featurise_cell(subfield, cell) for (subfield,), cell in questions.group_by("subfield")]
    features = pl.concat([pl.DataFrame(schema=schema), *cells], how="diagonal")
    ordered = questions.select("question_id").join(features, on="question_id", maintain_order="left")
    return ordered.with_columns(pl.col(pl.Float64).round(DECIMALS))


def read_cohort_with_dates(study: StudyFolder, cohort: Cohort, past: Past) -> tuple[pl.DataFrame, pl.DataFrame]:
    """An import's source papers may have been ingested only after it."""
    questions, evidence = read_cohort(study, cohort)
    if cohort in study.ledger.imports():
        remedy = f"Use `qforecast withdraw set {cohort.question_set}`, and import it again without that question."
        evidence = dated_sources(evidence, past.literature.publication_dates, cohort.cutoff, cohort, remedy)
    return questions, evidence


def record_features(study: StudyFolder, cohort: Cohort, past: Past) -> pl.DataFrame:
    if study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
        return study.store.read(tables.FEATURE_TABLE, cohort.key)
    features = featurise(*read_cohort_with_dates(study, cohort, past), past, open_space(study))
    return study.store.write(tables.FEATURE_TABLE, cohort.key, features, [tables.PREDICTIONS], **cohort.columns)
