"""v1's features that need only the question: text, falsifiability and tractability."""

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.study.field import Field, any_of
from qforecast_assets.study.storage import feature_columns

FLAGS = {
    "causal": r"\b(why|caus\w+|driv\w+|due to|origins?|responsible|leads? to|explain\w*)\b",
    "comparative": r"\b(compar\w+|versus|vs|than|relative to|differ\w*)\b",
    "mechanism": r"\b(mechanisms?|process(es)?|channels?|physics)\b",
    "alternatives": r"\b(or|whether|either|rather than|alternativ\w+)\b",
    "test_language": r"\b(test\w*|constrain\w*|rule out|confirm\w*|distinguish\w*|verif\w+|falsif\w+)\b",
    "yes_no": r"^(is|are|was|were|do|does|did|can|could|will|would|should|has|have|might)\b",
    "outcome_variable": r"\b(rates?|fractions?|distributions?|ratios?|slopes?|amplitudes?|values?|correlat\w+)\b",
    "competing_explanations": r"\b(competing|versus|rather than|alternativ\w+|whether\b.*\bor|distinguish\w*)\b",
    "archival": r"\b(archiv\w+|existing data|catalog\w*|re-?analy\w+)\b",
    "monitoring": r"\b(monitor\w*|long-term|decades?|time series|multi-epoch|cadence)\b",
    "theory": r"\b(theor\w+|simulat\w+|model(s|l?ing)?|analytic\w*)\b",
    "large_sample": r"\b(surveys?|populations?|statistic\w+|large samples?|census)\b",
}
MEASURING = [r"measur\w+", r"\brates?\b", r"\bratios?\b", "how (much|many|large|fast|often)"]


def facilities_named(text: pl.Expr, field: Field) -> pl.Expr:
    """Case matters here: FAST and Swift are also ordinary words."""
    names = "|".join(map(pl.escape_regex, [*field.facilities, *field.planned_facilities])) or r"[^\s\S]"
    return text.str.extract_all(rf"(?-u:\b)({names})(?-u:\b)").list.unique()


def count_objects(lowered: pl.Expr, field: Field) -> pl.Expr:
    return lowered.str.count_matches(any_of(field.objects))


def wording_features(questions: pl.DataFrame, field: Field, year: int) -> pl.DataFrame:
    text = pl.col("question").str.to_lowercase()
    named = facilities_named(pl.col("question"), field)
    operating = [name for name, since in field.facilities.items() if since <= year]
    measured = questions.select(
        **{name: text.str.contains(with_ascii_boundaries(pattern)) for name, pattern in FLAGS.items()},
        words=text.str.count_matches(r"\S+"),
        objects=count_objects(text, field),
        numbers=text.str.count_matches(r"(?-u:\b)\d+(\.\d+)?"),
        measurable=text.str.contains(any_of(MEASURING + field.quantities)),
        facilities=named.list.len(),
        operating_facilities=named.list.eval(pl.element().is_in(operating)).list.sum(),
    ).cast(pl.Float64)
    future = pl.col("facilities") > pl.col("operating_facilities")
    return measured.with_columns(
        specificity=pl.sum_horizontal("objects", "measurable", "test_language", pl.col("numbers").clip(0, 2)),
        has_number=pl.col("numbers") > 0,
        has_facility=pl.col("facilities") > 0,
        future_facility=future,
        only_future_facilities=future & (pl.col("operating_facilities") == 0),
    )


FEATURE = Feature[Asked](
    feature_columns.TEXT | feature_columns.FALSIFIABILITY | feature_columns.TRACTABILITY,
    lambda asked: wording_features(asked.questions, asked.past.field, asked.past.end.year),
)
