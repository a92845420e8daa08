"""The verdicts on a study's registered hypotheses."""

from collections.abc import Iterator
from functools import cache

import polars as pl

from qforecast_assets.evaluation.hypotheses.hypothesis import Hypothesis
from qforecast_assets.evaluation.hypotheses.verdicts import (
    Decision,
    Row,
    decide,
    named_cohorts,
    registered,
    undecided,
    verdict_table,
)
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.stage import study_results
from qforecast_assets.exchange.proof.bundle import Bundle
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.ledger.instrument import Instrument


def claims_of(study: StudyFolder) -> Iterator[tuple[Hypothesis, str, str | None]]:
    """The study's own, and those that came with a bundle and concern its cohort."""
    yield from registered(study.ledger)
    for cohort in sorted({seal.cohort for seal in study.ledger.all_seals() if seal.origin}):
        bundle = Bundle(study.bundle_folder(cohort))
        for hypothesis, kind, deviation in registered(bundle.ledger):
            if hypothesis.question_set == bundle.seals[0].question_set and named_cohorts(
                hypothesis, [str(cohort.cutoff)]
            ):
                instrument = Instrument(hypothesis.instrument)
                changes = {
                    "id": f"{cohort.question_set}/{hypothesis.id}",
                    "question_set": cohort.question_set,
                    "trained_on": None if instrument.is_judged else hypothesis.trained_on,
                }
                theirs = (s for s in bundle.seals if s.target == instrument.target and not s.trained_on.is_outside)
                used = {seal.trained_on for seal in theirs if seal.model == hypothesis.model} - {hypothesis.trained_on}
                notes = [deviation, *(f"trained on {name}, not {hypothesis.trained_on}" for name in used)]
                # A judge may have retired in the years between.
                ours = retrieval_instrument(study.settings)
                if instrument != ours and instrument.kind == ours.kind:
                    changes["instrument"] = ours
                    notes.append(f"registered for {hypothesis.instrument}")
                yield hypothesis.model_copy(update=changes), kind, "; ".join(filter(None, notes)) or None


def withdrawn_parts(study: StudyFolder, hypothesis: Hypothesis) -> list[str]:
    """A withdrawal must not pass for labels that have yet to come."""
    days = {*study.ledger.withdrawn_cutoffs(), *(seal.cutoff for seal in study.ledger.all_seals())}
    cohorts = [Cohort(day, hypothesis.question_set) for day in days if named_cohorts(hypothesis, [str(day)])]
    return [
        entry.subject
        for entry in study.ledger.withdrawals()
        if any(
            entry.matches(cohort, model, hypothesis.instrument)
            for cohort in cohorts
            for model in (hypothesis.model, hypothesis.versus)
        )
    ]


def decided_hypotheses(study: StudyFolder) -> pl.DataFrame:
    @cache
    def results_under(trained_on: str | None) -> dict[tuple[str, str], Results]:
        found = study_results(study, trained_on)
        return {(results.instrument, results.question_set): results for results in found}

    rows = []
    for hypothesis, kind, deviation in claims_of(study):
        row: Row = {"hypothesis": hypothesis.id, "claim": hypothesis.claim, "kind": kind, "deviation": deviation}
        row["instrument"] = hypothesis.instrument
        if taken_back := withdrawn_parts(study, hypothesis):
            row["deviation"] = "; ".join(filter(None, [deviation, f"withdrawn: {', '.join(taken_back)}"]))
        results = results_under(hypothesis.trained_on).get((hypothesis.instrument, hypothesis.question_set))
        if results is None:
            rows.append(row | undecided(f"no labels for {', '.join(hypothesis.cohorts)}"))
            continue
        results = results.only(named_cohorts(hypothesis, [str(entry.cutoff) for entry in results.labellings]))
        row |= {"note": str(results.standing(hypothesis.model, hypothesis.versus))} | decide(hypothesis, results.table)
        provisional = row["verdict"] != Decision.UNDECIDED and not all(entry.closed for entry in results.labellings)
        rows.append(row | {"verdict": f"{row['verdict']} so far"} if provisional else row)
    return verdict_table(rows)
