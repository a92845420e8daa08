"""A study's sealed forecasts joined to its labels. Instruments and question sets are never pooled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.evaluation.metrics.ratios import ratio_metrics
from qforecast_assets.evaluation.metrics.skill import REPORTED, SEEN_RATIO, is_control, skill
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.instruments import is_local, persistence_for
from qforecast_assets.study.ledger.entries import Labelling, Seal, is_attention
from qforecast_assets.study.storage import tables


def with_repeats_marked(forecast: pl.DataFrame, trained_on: pl.Series) -> pl.DataFrame:
    known = pl.select(question_key(pl.lit(trained_on))).to_series().implode()
    return forecast.with_columns(trained_on_it=question_key(pl.col("question")).is_in(known))


@dataclass(frozen=True)
class Results:
    """One question set under one instrument."""

    # Gives the standing of some seals and labels, with its caveats.
    describe: Callable[[Sequence[Seal], Sequence[Labelling]], str]
    instrument: str
    question_set: str
    table: pl.DataFrame
    labellings: list[Labelling]
    seals: list[Seal]

    def only(self, cutoffs: Sequence[str]) -> "Results":
        return Results(
            self.describe,
            self.instrument,
            self.question_set,
            self.table.filter(pl.col("cohort").is_in(list(cutoffs))),
            [entry for entry in self.labellings if str(entry.cutoff) in cutoffs],
            [seal for seal in self.seals if str(seal.cutoff) in cutoffs],
        )

    def standing(self, *models: str | None) -> str:
        seals = [seal for seal in self.seals if seal.model in models]
        scored = {entry.cutoff for entry in (seals if models else self.labellings)}
        return self.describe(seals, [entry for entry in self.labellings if entry.cutoff in scored])

    def annotate(self, rows: pl.DataFrame, versus: str | None = None) -> pl.DataFrame:
        """Rule 4: a figure never travels without its instrument and standing."""
        trained_on = [{seal.trained_on for seal in self.seals if seal.model == model} for model in rows["model"]]
        return rows.with_columns(
            instrument=pl.lit(self.instrument),
            question_set=pl.lit(self.question_set),
            trained_on=pl.Series([" + ".join(sorted(names)) for names in trained_on], dtype=pl.String),
            standing=pl.Series([self.standing(model, versus) for model in rows["model"]], dtype=pl.String),
        )

    @property
    def metrics(self) -> Sequence[str]:
        """Attention is scored without controls in the first place."""
        return ("auc", "auc_within", "brier", "auc_new") if is_attention(self.instrument) else REPORTED

    @property
    def baseline(self) -> str | None:
        """Rule 8: under the local judge, and for attention, skill means a gain over persistence."""
        by_similarity = is_local(self.instrument) or is_attention(self.instrument)
        name = persistence_for(self.instrument) if by_similarity else "source_prior"
        return name if name in self.table.columns else None


def headline_results(found: Sequence[Results], instrument: str) -> Results | None:
    """The study's own questions under this instrument or, failing that, the first results there are."""
    scored = [results for results in found if len(results.table.filter(~is_control()))]
    return min(scored, key=lambda r: (r.instrument != instrument, r.question_set != GENERATED), default=None)


def metrics_table(found: Sequence[Results]) -> pl.DataFrame:
    frames = [tables.METRICS.empty()]
    for results in found:
        views: list[tuple[date | None, str | None, Results]] = [(None, None, results)]
        if results.baseline:
            views.append((None, results.baseline, results))
        views += [(entry.cutoff, None, results.only([str(entry.cutoff)])) for entry in results.labellings]
        for cutoff, versus, view in views:
            rows = view.annotate(skill(view.table, versus, view.metrics), versus)
            frames.append(tables.METRICS.conform(rows, cutoff=cutoff, versus=versus))
        if SEEN_RATIO in results.table.columns:
            rows = results.annotate(ratio_metrics(results.table))
            frames.append(tables.METRICS.conform(rows, cutoff=None, versus=None))
    return pl.concat(frames)
