"""The figures that a verdict rests on."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.estimates import Estimate
from qforecast_assets.evaluation.metrics.ratios import ratio_metrics
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import NEW, skill

OF_RATIOS = ("coverage", "top_tenth_ratio", "bottom_tenth_ratio", "top_tenth_above_now", "above_now")


@dataclass(frozen=True)
class Figures:
    """One model's, on the questions that it forecast, less the controls. None stands for not measured."""

    questions: int = 0
    auc: Estimate | None = None
    # The simple rule's AUC on the same questions, and the model's paired gain over it.
    baseline_auc: Estimate | None = None
    gain: Estimate | None = None
    # Of the model that sees no dates.
    blind_auc: Estimate | None = None
    # Those that do not stand word for word in the model's training sets.
    new_questions: int = 0
    auc_new: Estimate | None = None
    baseline_auc_new: Estimate | None = None
    # For a model that forecasts the size of each change.
    coverage: Estimate | None = None
    top_tenth_ratio: Estimate | None = None
    bottom_tenth_ratio: Estimate | None = None
    # The share that ended above their level at the cutoff, of its top tenth and of all.
    top_tenth_above_now: Estimate | None = None
    above_now: Estimate | None = None


def measure(results: Results, model: str) -> list[pl.DataFrame]:
    others = set(results.models) - {model, results.baseline, results.target.blind_model}
    table = results.table.drop_nulls(model).drop(others)
    own = skill(table, None, [results.headline(results.graded_metric), results.graded_metric + NEW])
    gains = skill(table, results.baseline, [results.gain_metric]) if results.baseline else own.clear()
    return [pl.concat([own, gains.with_columns(metric=pl.lit("gain")), ratio_metrics(results, model)])]


def figures_of(results: Results, model: str) -> Figures:
    """They are stored with the ledger entries that they rest on, so they are quick to read and never out of date."""
    name = digest_of([results.instrument, results.question_set, model])[:16]
    entries = [entry.previous for entry in (*results.seals, *results.labellings)]
    (stored,) = results.study.scratch(f"verdict-{name}", entries, lambda: measure(results, model))
    rows = {(row["model"], row["metric"]): row for row in stored.to_dicts()}

    def estimate(metric: str, of: str | None = model) -> Estimate | None:
        row = rows.get((of, metric))
        return Estimate(row["value"], row["low"], row["high"], row["note"]) if row else None

    def count(metric: str, of: str | None = model) -> int:
        return int(rows[of, metric]["n"]) if (of, metric) in rows else 0

    def beside(other: str | None, metric: str) -> Estimate | None:
        """Another model's AUC says something of this one's only if it is on the same questions."""
        return estimate(metric, other) if other != model and count(metric, other) == count(metric) else None

    auc, new = results.headline(results.graded_metric), results.graded_metric + NEW
    return Figures(
        questions=count(auc),
        auc=estimate(auc),
        baseline_auc=beside(results.baseline, auc),
        baseline_auc_new=beside(results.baseline, new),
        blind_auc=beside(results.target.blind_model, auc),
        new_questions=count(new),
        auc_new=estimate(new),
        **{name: estimate(name) for name in ("gain", *OF_RATIOS)},
    )
