"""Scoring a table of `cohort, source, addressed` and one column per model."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.errors import QforecastError
from qforecast_assets.inputs.layout import Layout
from qforecast_assets.inputs.reader import read_table, refuse_rows
from qforecast_assets.inputs.values import probabilities, probability_columns, slug, yes_no
from qforecast_assets.metrics.estimates import METRICS, Estimate, bootstrap

KEYS = ["cohort", "source", "addressed", "question_id", "question", "subfield"]
REPORTED = ("auc", "auc_within", "brier")
ROWS = {
    "model": pl.String,
    "metric": pl.String,
    "value": pl.Float64,
    "low": pl.Float64,
    "high": pl.Float64,
    "n": pl.Int64,
}
LAYOUT = Layout(
    {"cohort": ["cutoff", "cutoff_date", "cutoff_year"], "source": [], "addressed": ["label", "outcome"]},
    required=["cohort", "source", "addressed"],
    keep_others=True,
)


def read_scores(path: Path) -> pl.DataFrame:
    table = yes_no(read_table(path, LAYOUT), "addressed", path)
    for column in ("cohort", "source"):
        refuse_rows(table, path, pl.col(column).is_null(), column, "Every row needs one.")
    others = [name for name in table.columns if name not in [*KEYS, "_row"]]
    models = probability_columns(table, others)
    if not models:
        raise QforecastError(f"{path} has no column of probabilities. Give one column per model.")
    for model in models:
        table = probabilities(table, model, path)
    return table.select(
        pl.col("cohort").str.replace(r"^([12])[ ,.]?(\d{3})([.,]0)?$", "${1}${2}"),
        slug(pl.col("source")),
        "addressed",
        *models,
    )


def models_in(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in KEYS]


def names_cohort(wanted: str, cohort: str) -> bool:
    """`2017` stands for every cutoff of that year."""
    return cohort == wanted or (len(wanted) == 4 and cohort.startswith(f"{wanted}-"))


def strata_of(table: pl.DataFrame) -> np.ndarray:
    return (
        table.select(pl.struct("cohort", pl.col("source").fill_null("")).rank("dense"))
        .to_series()
        .to_numpy()
        .astype(int)
    )


def skill(table: pl.DataFrame, versus: str | None = None, metrics: Sequence[str] = REPORTED) -> pl.DataFrame:
    """Each model's metrics, or its paired differences from `versus` on the questions that both scored."""
    models = models_in(table)
    if versus and versus not in models:
        raise QforecastError(f"There is no model {versus!r} to compare with. Choose from {', '.join(models)}.")
    table = table.drop_nulls(["addressed", *filter(None, [versus])])
    # Models that scored the same questions share their resamples.
    alike: dict[bytes, list[str]] = {}
    for model in models:
        if model != versus and table[model].count():
            alike.setdefault(table[model].is_null().to_numpy().tobytes(), []).append(model)
    rows = []
    for group in alike.values():
        scored = table.drop_nulls(group)
        outcomes, strata = scored["addressed"].to_numpy(), strata_of(scored)
        statistics = {
            (model, metric): partial(METRICS[metric], outcomes, scored[model].to_numpy(), strata)
            for model in [*group, *filter(None, [versus])]
            for metric in metrics
        }
        values = bootstrap(statistics, strata)
        for model in group:
            for metric in metrics:
                estimate = Estimate.of(values[model, metric] - (values[versus, metric] if versus else 0))
                rows.append({"model": model, "metric": metric, **asdict(estimate), "n": len(scored)})
    return pl.DataFrame(sorted(rows, key=lambda row: models.index(row["model"])), schema=ROWS)


def skill_by(table: pl.DataFrame, column: str, versus: str | None = None) -> pl.DataFrame:
    groups = table.sort(column, maintain_order=True).group_by(column, maintain_order=True)
    return pl.concat(
        skill(rows, versus).with_columns(pl.lit(name, pl.String).alias(column)) for (name,), rows in groups
    )
