"""Computing features for a set of questions."""

from collections.abc import Collection, Iterable, Mapping

import polars as pl

from qforecast_assets.forecasting.features.feature import Context, Feature

# Rounding keeps a processor's last bits out of the seals.
DECIMALS = 6


def featurise[C: Context](asked: C, features: Iterable[Feature[C]]) -> pl.DataFrame:
    """question_id and the features' columns, in the questions' order. A column that cannot be computed is null."""
    columns = [asked.questions["question_id"]]
    for feature in features:
        computed = feature.compute(asked) if len(asked.questions) else pl.DataFrame()
        for name, dtype in feature.schema.items():
            nulls = pl.repeat(None, len(asked.questions), eager=True)
            columns.append(computed.get_column(name, default=nulls).cast(dtype).alias(name))
    return pl.DataFrame(columns).with_columns(pl.col(pl.Float64).round(DECIMALS))


def features_for(features: Mapping[str, Feature], wanted: Collection[str]) -> dict[str, Feature]:
    """Those that give one of the wanted columns."""
    return {name: feature for name, feature in features.items() if set(feature.columns) & set(wanted)}


def need_embedder(features: Mapping[str, Feature]) -> bool:
    return any(feature.needs_embedder for feature in features.values())


def always_computed(features: Mapping[str, Feature]) -> dict[str, Feature]:
    """Those that are computed whether or not a model reads them."""
    return {name: part for name, part in features.items() if not (part.needs_cross_encoder or part.needs_whole_field)}


def columns_of(features: Mapping[str, Feature]) -> list[str]:
    return sorted(column for feature in features.values() for column in feature.columns)
