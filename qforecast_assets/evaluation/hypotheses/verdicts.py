"""Deciding hypotheses by their own rules."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import polars as pl

from qforecast_assets.common.estimates import TOO_FEW
from qforecast_assets.evaluation.hypotheses.registration import Hypothesis
from qforecast_assets.evaluation.metrics.results import Results, study_results
from qforecast_assets.evaluation.metrics.skill import models_in, names_cohort, skill
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.ledger.entries import Registration
from qforecast_assets.study.storage import tables

Row = dict[str, Any]


def undecided(reason: str) -> Row:
    return {"verdict": "undecided", "note": reason}


def named_cohorts(hypothesis: Hypothesis, cohorts: Sequence[str]) -> list[str]:
    return [name for name in cohorts if any(names_cohort(wanted, name) for wanted in hypothesis.cohorts)]


def decide(hypothesis: Hypothesis, table: pl.DataFrame) -> Row:
    """On every cohort that it names, or not at all."""
    models, cohorts = (list(filter(None, [hypothesis.model, hypothesis.versus])), table["cohort"].unique().to_list())
    if absent := [w for w in hypothesis.cohorts if not any(names_cohort(w, name) for name in cohorts)]:
        return undecided(f"no labels for {', '.join(absent)}")
    rows = table.filter(pl.col("cohort").is_in(named_cohorts(hypothesis, cohorts)))
    if absent := [model for model in models if model not in rows.columns or rows[model].has_nulls()]:
        return undecided(f"no predictions from {', '.join(absent)}")
    rows = rows.filter(source=hypothesis.source) if hypothesis.source else rows
    found = skill(rows.drop(set(models_in(rows)) - set(models)), hypothesis.versus, [hypothesis.metric])
    if found["value"].count() == 0:
        return undecided("its questions do not hold both outcomes")
    estimate = found.select("value", "low", "high", "n").row(0, named=True)
    if hypothesis.decide_by == "interval" and found["note"].item() == TOO_FEW:
        return estimate | undecided(TOO_FEW)
    low, high = estimate["low"], estimate["high"]
    if hypothesis.decide_by == "value" or low is None:
        low = high = estimate["value"]
    holds = low > hypothesis.above if hypothesis.above is not None else high < hypothesis.below
    return estimate | {"verdict": "holds" if holds else "fails"}


def as_table(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=tables.VERDICTS.schema)


def file_verdicts(hypotheses: Sequence[Hypothesis], table: pl.DataFrame) -> pl.DataFrame:
    rows = [{"hypothesis": h.id, "claim": h.claim} | decide(h, table) for h in hypotheses]
    return as_table(rows).drop("kind", "instrument", "deviation")


def registered(ledger: Ledger) -> Iterator[tuple[Hypothesis, str, str | None]]:
    """Every version of every hypothesis, with its kind and any deviation. An amendment hides nothing."""
    versions: dict[str, list[tuple[Registration, Hypothesis]]] = {}
    for entry in ledger.entries(Registration):
        for given in entry.hypotheses:
            versions.setdefault(given["id"], []).append((entry, Hypothesis(**given)))
    for history in versions.values():
        for number, (entry, hypothesis) in enumerate(history):
            seen = [
                name.partition("/")[0]
                for name in entry.cohorts_with_questions
                if name.endswith(f"/{hypothesis.question_set}")
            ]
            deviation = "as first registered; amended below" if len(history) > 1 else None
            if number:
                before = history[number - 1][1]
                changes = [
                    f"{name} {old} -> {getattr(hypothesis, name)}"
                    for name, old in before
                    if old != getattr(hypothesis, name)
                ]
                deviation = f"amended {entry.at:%F}: {'; '.join(changes)}"
            yield hypothesis, "exploratory" if named_cohorts(hypothesis, seen) else "confirmatory", deviation


def claims_of(study: StudyFolder) -> Iterator[tuple[Hypothesis, str, str | None]]:
    """The study's own, and those that came with a bundle and concern its cohort."""
    yield from registered(study.ledger)
    for cohort in sorted({seal.cohort for seal in study.ledger.seals() if seal.origin}):
        from qforecast_assets.exchange.proof.bundle import Bundle

        bundle = Bundle(study.bundle_folder(cohort))
        for hypothesis, kind, deviation in registered(bundle.ledger):
            if hypothesis.question_set == bundle.seals[0].question_set and named_cohorts(
                hypothesis, [str(cohort.cutoff)]
            ):
                changes = {
                    "id": f"{cohort.question_set}/{hypothesis.id}",
                    "question_set": cohort.question_set,
                    "trained_on": None,
                }
                used = {seal.trained_on for seal in bundle.seals if seal.model == hypothesis.model} - {
                    "outside",
                    hypothesis.trained_on,
                }
                notes = [deviation, *(f"trained on {name}, not {hypothesis.trained_on}" for name in used)]
                # A judge may have retired in the years between.
                ours = retrieval_instrument(study.settings)
                if hypothesis.instrument != ours and hypothesis.instrument.startswith("retrieval/"):
                    changes["instrument"] = ours
                    notes.append(f"registered for {hypothesis.instrument}")
                yield hypothesis.model_copy(update=changes), kind, "; ".join(filter(None, notes)) or None


def withdrawn_parts(study: StudyFolder, hypothesis: Hypothesis) -> list[str]:
    """A withdrawal must not pass for labels that have yet to come."""
    days = {*study.ledger.withdrawn_cutoffs(), *(seal.cutoff for seal in study.ledger.seals())}
    cohorts = [Cohort(day, hypothesis.question_set) for day in days if named_cohorts(hypothesis, [str(day)])]
    return [
        entry.target
        for entry in study.ledger.withdrawals()
        if any(
            entry.matches(cohort, model, hypothesis.instrument)
            for cohort in cohorts
            for model in (hypothesis.model, hypothesis.versus)
        )
    ]


def study_verdicts(study: StudyFolder) -> pl.DataFrame:
    @cache
    def results_under(trained_on: str | None) -> dict[tuple[str, str], Results]:
        return {(results.instrument, results.question_set): results for results in study_results(study, trained_on)}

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
        row |= {"note": results.standing(hypothesis.model, hypothesis.versus)} | decide(hypothesis, results.table)
        provisional = row["verdict"] != "undecided" and not all(entry.closed for entry in results.labellings)
        rows.append(row | {"verdict": row["verdict"] + " so far" * provisional})
    return as_table(rows)
