"""Finding a study's results, and scoring them all."""

from collections.abc import Iterable, Sequence
from functools import partial

import polars as pl

from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.evaluation.metrics.agreement import instrument_agreement
from qforecast_assets.evaluation.metrics.ratios import ratio_metrics
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.literature.corpus.audit import made_in_a_hole
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import sealed_forecast, training_questions
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import Target, all_targets


def scored_table(
    study: StudyFolder, target: Target, entries: Sequence[Labelling], seals: Sequence[Seal]
) -> pl.DataFrame:
    frames = []
    for entry in entries:
        own = [seal for seal in seals if seal.cohort == entry.cohort]
        known = pl.select(question_key(pl.lit(training_questions(study, own)))).to_series()
        forecast = sealed_forecast(study, entry.cohort, own).with_columns(
            trained_on_it=question_key(pl.col("question")).is_in(known.implode())
        )
        labels = read_round(study, entry).select("question_id", "addressed")
        frames.append(forecast.join(labels, on="question_id", maintain_order="left"))
    table = pl.concat(frames, how="diagonal")
    return target.for_scoring(study, table if target.within_source else table.filter(~is_control()), entries)


def results_of(
    study: StudyFolder, target: Target, trained_on: str | None = None, with_unforecast: bool = False
) -> list[Results]:
    """Those under the study's own instrument come first, and its main question set before others."""

    def forecasts_of(entry: Labelling) -> list[Seal]:
        """A count scores only the forecasts that were made for it."""
        if entry.instrument.is_judged:
            return target.forecasts(study, entry.cohort, trained_on)
        return target.forecasts(study, entry.cohort, entry.instrument) if trained_on in (None, entry.instrument) else []

    grouped: dict[tuple[Instrument, str], list[Labelling]] = {}
    for (cohort, _), entry in sorted(study.ledger.labellings().items()):
        # An incomplete round holds all the easy "not addressed" and only some of the rest.
        usable = entry.instrument.target == target.name and entry.complete and entry.labelled
        if usable and not made_in_a_hole(study, entry) and (with_unforecast or forecasts_of(entry)):
            grouped.setdefault((entry.instrument, cohort.question_set), []).append(entry)
    found, ours = [], target.instrument(study.settings)
    for (instrument, question_set), entries in grouped.items():
        seals = [seal for entry in entries for seal in forecasts_of(entry)]
        load = partial(scored_table, study, target, entries, seals)
        found.append(Results(study, target, instrument, question_set, entries, seals, load))

    def place(results: Results) -> tuple[bool, bool, bool, str]:
        instrument = results.instrument
        return instrument != ours, results.question_set != target.main_set, instrument.kind != ours.kind, instrument

    return sorted(found, key=place)


def study_results(study: StudyFolder, trained_on: str | None = None, with_unforecast: bool = False) -> list[Results]:
    targets = (t for t in all_targets() if trained_on is None or t.name == Instrument(trained_on).target)
    return [results for target in targets for results in results_of(study, target, trained_on, with_unforecast)]


def main_results(study: StudyFolder, target: Target) -> Results | None:
    return next((results for results in results_of(study, target) if len(results.table.filter(~is_control()))), None)


def metrics_table(found: Iterable[Results]) -> pl.DataFrame:
    """For all cutoffs together, with the gains over the baseline, and for each cutoff."""
    conform, frames = tables.METRICS.conform, [tables.METRICS.empty()]
    for results in found:
        for versus in dict.fromkeys([None, results.baseline]):
            frames.append(conform(results.skill(versus), cutoff=None, versus=versus))
        for entry in results.labellings:
            frames.append(conform(results.only([str(entry.cutoff)]).skill(), cutoff=entry.cutoff, versus=None))
        for model in results.models:
            frames.append(conform(results.annotate(ratio_metrics(results, model)), cutoff=None, versus=None))
    return pl.concat(frames)


def study_agreement(study: StudyFolder) -> pl.DataFrame:
    rounds = [read_round(study, entry) for entry in study.ledger.judged_labellings().values()]
    return instrument_agreement(pl.concat([tables.LABELS.empty(), *rounds]))
