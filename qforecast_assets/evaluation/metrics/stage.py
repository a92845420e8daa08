"""Loading a study's sealed forecasts and labels, to be scored."""

import logging
from collections.abc import Sequence
from functools import partial

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.caveats import describe_standing
from qforecast_assets.evaluation.metrics.agreement import instrument_agreement
from qforecast_assets.evaluation.metrics.attention import attention_results
from qforecast_assets.evaluation.metrics.results import Results, headline_results, with_repeats_marked
from qforecast_assets.exchange.withdrawing import describe_withdrawals
from qforecast_assets.literature.corpus.survey import made_in_a_hole
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE, find_instrument, retrieval_instrument
from qforecast_assets.study.ledger.entries import Labelling, Seal, is_attention
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import current_seals, sealed_forecast
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name

log = logging.getLogger("qforecast")


def training_questions(study: StudyFolder, cohort: Cohort, seals: Sequence[Seal]) -> pl.Series:
    instruments = {seal.trained_on for seal in seals} - {OUTSIDE}
    parts = [part_name(tables.TRAINING_ROWS, (*cohort.key, instrument)) for instrument in instruments]
    return study.store.query(tables.TRAINING_ROWS, parts, "SELECT question FROM stored")["question"]


def study_results(study: StudyFolder, trained_on: str | None = None, with_unforecast: bool = False) -> list[Results]:
    grouped: dict[tuple[str, str], list[Labelling]] = {}
    for (cohort, instrument), entry in sorted(study.ledger.judged_labellings().items()):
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
        results.append(
            Results(
                partial(describe_standing, study),
                instrument,
                question_set,
                pl.concat(frames, how="diagonal"),
                entries,
                seals,
            )
        )
    return sorted(results, key=lambda r: (not r.instrument.startswith("retrieval/"), r.instrument))


def main_results(study: StudyFolder) -> Results | None:
    return headline_results(study_results(study), retrieval_instrument(study.settings))


def study_agreement(study: StudyFolder) -> pl.DataFrame:
    rounds = [read_round(study, entry) for entry in study.ledger.judged_labellings().values()]
    return instrument_agreement(pl.concat([tables.LABELS.empty(), *rounds]))


def results_to_evaluate(study: StudyFolder, trained_on: str | None, with_unforecast: bool = False) -> list[Results]:
    if trained_on:
        trained_on = find_instrument(trained_on, sorted({seal.trained_on for seal in study.ledger.all_seals()}))
    for line in describe_withdrawals(study):
        log.warning(line)
    found = study_results(study, trained_on, with_unforecast)
    if not with_unforecast and (trained_on is None or is_attention(trained_on)):
        found += attention_results(study)
    if found:
        return found
    raise QforecastError("No forecast has labels yet. `qforecast status` says what each cutoff waits for.")
