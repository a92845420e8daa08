"""Deciding hypotheses by their own rules."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

import polars as pl

from qforecast_assets.common.estimates import TOO_FEW
from qforecast_assets.evaluation.hypotheses.hypothesis import Hypothesis
from qforecast_assets.evaluation.metrics.skill import models_in, names_cohort, skill
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.ledger.entries import Registration
from qforecast_assets.study.storage import tables

Row = dict[str, Any]


class Decision(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"


def undecided(reason: str) -> Row:
    return {"verdict": Decision.UNDECIDED, "note": reason}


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
    return estimate | {"verdict": Decision.HOLDS if holds else Decision.FAILS}


def verdict_table(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=tables.VERDICTS.schema)


def file_verdicts(hypotheses: Sequence[Hypothesis], table: pl.DataFrame) -> pl.DataFrame:
    rows = [{"hypothesis": h.id, "claim": h.claim} | decide(h, table) for h in hypotheses]
    return verdict_table(rows).drop("kind", "instrument", "deviation")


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
