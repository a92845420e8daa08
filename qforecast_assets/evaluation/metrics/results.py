"""A study's sealed forecasts joined to its labels. Instruments and question sets are never pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.evaluation.caveats import describe_standing
from qforecast_assets.evaluation.metrics.skill import is_control, skill
from qforecast_assets.forecasting.training.eligibility import made_in_a_hole
from qforecast_assets.study.cohort import GENERATED, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE, is_local, retrieval_instrument, training_instrument
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.rounds import read_round
from qforecast_assets.study.settings import MODEL_NAMES
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name


def current_seals(study: StudyFolder, cohort: Cohort, trained_on: str | None = None) -> list[Seal]:
    """Outside forecasts, and ours under one training instrument: the settings', or else the latest used.

    A prospective forecast is never displaced by one refitted later, as happens when its judge retires.
    """
    ours = [seal for seal in study.ledger.seals() if seal.model and seal.trained_on != OUTSIDE]
    prospective = [seal for seal in ours if seal.cohort == cohort and seal.standing == "prospective"]
    used, current = [seal.trained_on for seal in prospective or ours], training_instrument(study.settings)
    chosen = trained_on or (current if current in used or not used else used[-1])
    seals = [seal for seal in study.ledger.seals(cohort) if seal.model and seal.trained_on in (chosen, OUTSIDE)]
    return [seal for seal in seals if not study.ledger.is_withdrawn(cohort, seal.model)]


def headline_model(seals: Sequence[Seal]) -> str:
    """Our newest model among them or, if there is none, the last one sealed."""
    names = [seal.model for seal in seals if seal.model]
    return next((name for name in reversed(MODEL_NAMES[3:]) if name in names), names[-1])


def sealed_forecast(study: StudyFolder, cohort: Cohort, seals: Sequence[Seal]) -> pl.DataFrame:
    """The cohort's questions with one column per model, all checked against their digests."""
    table = study.store.read_frozen(part_name(tables.QUESTIONS, cohort.key))
    table = table.select("question_id", "subfield", "source", "question", cohort=pl.lit(str(cohort.cutoff)))
    for seal in seals:
        forecast = study.store.read_frozen(part_name(tables.PREDICTIONS, (*cohort.key, seal.trained_on, seal.model)))
        named = forecast.select("question_id", pl.col("probability").alias(str(seal.model)))
        table = table.join(named, on="question_id", how="left", maintain_order="left")
    return table


def training_questions(study: StudyFolder, cohort: Cohort, seals: Sequence[Seal]) -> pl.Series:
    instruments = {seal.trained_on for seal in seals} - {OUTSIDE}
    parts = [part_name(tables.TRAINING_ROWS, (*cohort.key, instrument)) for instrument in instruments]
    return study.store.query(tables.TRAINING_ROWS, parts, "SELECT question FROM stored")["question"]


def with_repeats_marked(forecast: pl.DataFrame, trained_on: pl.Series) -> pl.DataFrame:
    known = pl.select(question_key(pl.lit(trained_on))).to_series().implode()
    return forecast.with_columns(trained_on_it=question_key(pl.col("question")).is_in(known))


@dataclass(frozen=True)
class Results:
    """One question set under one instrument."""

    study: StudyFolder
    instrument: str
    question_set: str
    table: pl.DataFrame
    labellings: list[Labelling]
    seals: list[Seal]

    def only(self, cutoffs: Sequence[str]) -> "Results":
        return Results(
            self.study,
            self.instrument,
            self.question_set,
            self.table.filter(pl.col("cohort").is_in(list(cutoffs))),
            [entry for entry in self.labellings if str(entry.cutoff) in cutoffs],
            [seal for seal in self.seals if str(seal.cutoff) in cutoffs],
        )

    def standing(self, *models: str | None) -> str:
        seals = [seal for seal in self.seals if seal.model in models]
        scored = {entry.cutoff for entry in (seals if models else self.labellings)}
        return describe_standing(self.study, seals, [entry for entry in self.labellings if entry.cutoff in scored])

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
    def baseline(self) -> str | None:
        """Rule 8: under the local judge, skill means a gain over persistence."""
        name = "persistence" if is_local(self.instrument) else "source_prior"
        return name if name in self.table.columns else None


def study_results(study: StudyFolder, trained_on: str | None = None, with_unforecast: bool = False) -> list[Results]:
    grouped: dict[tuple[str, str], list[Labelling]] = {}
    for (cohort, instrument), entry in sorted(study.ledger.labellings().items()):
        # An incomplete round holds all the easy "not addressed" and only some of the rest.
        usable = entry.complete and entry.labelled and not made_in_a_hole(study, entry)
        if usable and (with_unforecast or current_seals(study, cohort, trained_on)):
            grouped.setdefault((instrument, cohort.question_set), []).append(entry)
    results, forecasts = [], {}
    for (instrument, question_set), entries in grouped.items():
        seals, frames = [], []
        for entry in entries:
            seals += (own := current_seals(study, entry.cohort, trained_on))
            if entry.cohort not in forecasts:
                forecast = sealed_forecast(study, entry.cohort, own)
                forecasts[entry.cohort] = with_repeats_marked(forecast, training_questions(study, entry.cohort, own))
            labels = read_round(study, entry).select("question_id", "addressed")
            frames.append(forecasts[entry.cohort].join(labels, on="question_id", maintain_order="left"))
        results.append(Results(study, instrument, question_set, pl.concat(frames, how="diagonal"), entries, seals))
    return sorted(results, key=lambda r: (not r.instrument.startswith("retrieval/"), r.instrument))


def main_results(study: StudyFolder) -> Results | None:
    """The study's own questions under its own judge or, failing that, the first results there are."""
    ours = retrieval_instrument(study.settings)
    scored = [results for results in study_results(study) if len(results.table.filter(~is_control()))]
    return min(scored, key=lambda r: (r.instrument != ours, r.question_set != GENERATED), default=None)


def metrics_table(study: StudyFolder) -> pl.DataFrame:
    frames = [tables.METRICS.empty()]
    for results in study_results(study):
        views: list[tuple[date | None, str | None, Results]] = [
            (None, None, results),
            *[(None, results.baseline, results)] * bool(results.baseline),
        ]
        views += [(entry.cutoff, None, results.only([str(entry.cutoff)])) for entry in results.labellings]
        for cutoff, versus, view in views:
            rows = view.annotate(skill(view.table, versus), versus)
            frames.append(tables.METRICS.conform(rows, cutoff=cutoff, versus=versus))
    return pl.concat(frames)
