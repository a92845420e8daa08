"""Scoring a table of `cohort, source, addressed` and one column per model."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.estimates import (
    FEWEST_QUESTIONS,
    METRICS,
    Estimate,
    bootstrap,
    enough_to_rank,
    in_mixed_strata,
)
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.targets.target import ABOVE_NOW, RELATED, SEEN_RATIO

KEYS = ["cohort", "source", "addressed", "question_id", "question", "subfield", "trained_on_it"]
# A bare metric is the published study's, on all questions. Headlines leave out the controls, which are weak on purpose.
# New questions also leave out those that stand word for word in the forecast's own training set.
NO_CONTROLS, NEW = "_no_controls", "_new"
AS_PUBLISHED = ("auc", "auc_within", "brier")
REPORTED = (*(name + NO_CONTROLS for name in AS_PUBLISHED), "auc_new", "auc_within_new", *AS_PUBLISHED)
# Pooled over cutoffs, a model also gains by guessing how many will rise at each, which ranks no list better.
SAME_CUTOFF = "auc_same_cutoff"
ROWS = {
    "model": pl.String,
    "metric": pl.String,
    "value": pl.Float64,
    "low": pl.Float64,
    "high": pl.Float64,
    "n": pl.Int64,
    "note": pl.String,
}


def models_in(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in (*KEYS, RELATED, SEEN_RATIO, ABOVE_NOW)]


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


def clusters_of(table: pl.DataFrame) -> np.ndarray:
    """A number for each distinct question, so that its repeats are resampled together."""
    if RELATED in table.columns:
        return table[RELATED].to_numpy()
    own = -np.arange(1, len(table) + 1)
    if "question" not in table.columns:
        return own
    shared = table.select(question_key(pl.col("question")).rank("dense").cast(pl.Int64).fill_null(0)).to_series()
    return np.where(shared.to_numpy() > 0, shared.to_numpy(), own)


def is_control() -> pl.Expr:
    return pl.col("source").is_in(["control", "controls"]).fill_null(False)


def split_metric(name: str) -> tuple[str, str]:
    """`auc_new` is the metric `auc` on the questions `_new`."""
    suffix = next((suffix for suffix in (NO_CONTROLS, NEW) if name.endswith(suffix)), "")
    return name.removesuffix(suffix), suffix


def questions_for(table: pl.DataFrame, suffix: str) -> pl.DataFrame:
    if suffix == NO_CONTROLS:
        return table.filter(~is_control())
    if suffix == NEW:
        return (
            table.filter(~is_control(), ~pl.col("trained_on_it")) if "trained_on_it" in table.columns else table.clear()
        )
    return table


def skill(table: pl.DataFrame, versus: str | None = None, metrics: Sequence[str] = REPORTED) -> pl.DataFrame:
    """Each model's metrics, or its paired differences from `versus` on the questions that both scored."""
    models = models_in(table)
    if versus and versus not in models:
        raise QforecastError(f"There is no model {versus!r} to compare with. Choose from {', '.join(models)}.")
    table, rows = table.drop_nulls(["addressed", *filter(None, [versus])]), []
    for suffix in dict.fromkeys(split_metric(name)[1] for name in metrics):
        questions = questions_for(table, suffix)
        names = [name for name in metrics if split_metric(name)[1] == suffix]
        # Models that scored the same questions share their resamples.
        alike: dict[bytes, list[str]] = {}
        for model in models:
            if model != versus and questions[model].count():
                alike.setdefault(questions[model].is_null().to_numpy().tobytes(), []).append(model)
        for group in alike.values():
            rows += estimate_rows(questions.drop_nulls(group), group, versus, names)
    return pl.DataFrame(sorted(rows, key=lambda row: models.index(row["model"])), schema=ROWS)


def estimate_rows(
    table: pl.DataFrame, models: Sequence[str], versus: str | None, metrics: Sequence[str]
) -> list[dict[str, Any]]:
    outcomes, strata, clusters = table["addressed"].to_numpy(), strata_of(table), clusters_of(table)
    cutoffs = table["cohort"].rank("dense").fill_null(0).to_numpy().astype(int)
    within = {name: cutoffs if split_metric(name)[0] == SAME_CUTOFF else strata for name in metrics}
    statistics = {
        (model, name): partial(METRICS[split_metric(name)[0]], outcomes, table[model].to_numpy(), within[name])
        for model in [*models, *filter(None, [versus])]
        for name in metrics
    }
    # A group of related questions spans cutoffs and sources, so it belongs to no stratum.
    drawn_within = np.zeros_like(strata) if RELATED in table.columns else strata
    values, mixed = bootstrap(statistics, drawn_within, clusters), in_mixed_strata(outcomes, strata)
    compared = in_mixed_strata(outcomes, cutoffs)
    enough = {
        "auc": enough_to_rank(outcomes, clusters),
        "auc_within": enough_to_rank(outcomes[mixed], clusters[mixed]),
        SAME_CUTOFF: enough_to_rank(outcomes[compared], clusters[compared]),
        "quintile_gap": enough_to_rank(outcomes, clusters),
        "brier": len(np.unique(clusters)) >= FEWEST_QUESTIONS,
    }
    rows = []
    for model in models:
        for name in metrics:
            resampled = values[model, name] - values[versus, name] if versus else values[model, name]
            estimate = Estimate.of(resampled, enough[split_metric(name)[0]])
            rows.append({"model": model, "metric": name, **asdict(estimate), "n": len(table)})
    return rows


def skill_by(
    table: pl.DataFrame, column: str, versus: str | None = None, metrics: Sequence[str] = REPORTED
) -> pl.DataFrame:
    groups = table.sort(column, maintain_order=True).group_by(column, maintain_order=True)
    return pl.concat(
        skill(rows, versus, metrics).with_columns(pl.lit(name, pl.String).alias(column)) for (name,), rows in groups
    )
