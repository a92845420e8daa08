"""How often questions had the outcome: by set, to compare generators, and by source."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.estimates import FEWEST_QUESTIONS, Estimate, bootstrap, weighted_mean
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import clusters_of, is_control, strata_of
from qforecast_assets.study.instruments import persistence_for
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import RELATED


def rate(table: pl.DataFrame) -> Estimate:
    """With Wilson's interval, which stays honest when few or none were addressed. A repeat adds no certainty."""
    count, share, z = len(np.unique(clusters_of(table))), int(table["addressed"].sum()) / len(table), 1.96
    centre, margin = (share + z**2 / (2 * count), z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)))
    low, high = (float(np.clip(end / (1 + z**2 / count), 0, 1)) for end in (centre - margin, centre + margin))
    return Estimate(share, low, high)


def mean_gap(values: np.ndarray, first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return weighted_mean(values[first], counts[first]) - weighted_mean(values[~first], counts[~first])


def mean_of(value: pl.Expr, table: pl.DataFrame, less: pl.DataFrame | None = None) -> Estimate:
    """The value's mean in one table, or that less its mean in another."""
    sides = {"first": table} if less is None else {"first": table, "second": less}
    both = pl.concat(
        rows.select("cohort", "question", f"^{RELATED}$", value=value.cast(pl.Float64), source=pl.lit(name))
        for name, rows in sides.items()
    )
    if RELATED in both.columns:
        # Each set numbers its own groups, and a group spans cutoffs.
        both = both.with_columns(pl.struct("source", RELATED).rank("dense").alias(RELATED), cohort=pl.lit(""))
    values, first = both["value"].to_numpy(), (both["source"] == "first").to_numpy()
    statistic = partial(weighted_mean, values) if less is None else partial(mean_gap, values, first)
    enough = all(len(np.unique(clusters_of(rows))) >= FEWEST_QUESTIONS for rows in sides.values())
    return Estimate.of(bootstrap({0: statistic}, strata_of(both), clusters_of(both))[0], enough)


def at_shared_cutoffs(table: pl.DataFrame, other: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rates drift from year to year."""
    return (
        table.join(other, on="cohort", how="semi", maintain_order="left"),
        other.join(table, on="cohort", how="semi", maintain_order="left"),
    )


def beyond_past(past: str, table: pl.DataFrame, less: pl.DataFrame | None = None) -> dict[str, Any]:
    """A broad question is always taken up, and always was. The model `past` forecast that much."""

    def forecast(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.drop_nulls(past) if past in rows.columns else rows.clear()

    table = forecast(table)
    if less is not None:
        table, less = at_shared_cutoffs(table, forecast(less))
    if table.is_empty():
        return {}
    beyond = mean_of(pl.col("addressed") - pl.col(past), table, less)
    predicted = table[past].to_numpy().mean() - (0 if less is None else less[past].to_numpy().mean())
    return {
        "with_forecast": predicted + (beyond.value or 0),
        "past_predicted": predicted,
        "beyond_past": beyond.value,
        "beyond_low": beyond.low,
        "beyond_high": beyond.high,
        "beyond_n": len(table),
    }


def uptake_table(found: Sequence[Results], versus: str | None = None) -> pl.DataFrame:
    """A set's own rate, and its difference from `versus` or else the study's main set, leave the controls out."""
    sets = {entry.question_set for results in found[:1] for entry in results.study.ledger.labellings().values()}
    if versus and versus not in sets:
        raise QforecastError(f"No labelled question set is called {versus!r}. Choose from {', '.join(sorted(sets))}.")
    rows, real = [], {(r.instrument, r.question_set): r.table.filter(~is_control()) for r in found}
    for results in found:
        table, past = real[results.instrument, results.question_set], persistence_for(results.instrument)
        key = {"instrument": results.instrument, "question_set": results.question_set}
        key["standing"], other_set = str(results.standing()), versus or results.target.main_set
        if len(table):
            rows.append(key | asdict(rate(table)) | beyond_past(past, table) | {"n": len(table)})
        by_source = results.table.drop_nulls("source").sort("source").group_by("source", maintain_order=True)
        for (source,), part in by_source:
            rows.append(key | asdict(rate(part)) | beyond_past(past, part) | {"source": source, "n": len(part)})
        other = real.get((results.instrument, other_set))
        if other is not None and results.question_set != other_set:
            ours, theirs = at_shared_cutoffs(table, other)
            if len(ours):
                difference = asdict(mean_of(pl.col("addressed"), ours, theirs)) | beyond_past(past, ours, theirs)
                rows.append(key | difference | {"versus": other_set, "n": len(ours)})
    return pl.DataFrame(rows, schema=tables.UPTAKE.schema)
