"""From candidates to labels. A failure is never an outcome (rule 7)."""

from dataclasses import dataclass, field

import polars as pl

from qforecast_assets.outcomes.plugin import PluginJudge
from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, Judge, NoLabel, Verdict
from qforecast_assets.study.ledger.entries import PluginRecord
from qforecast_assets.study.rules import MAX_UNLABELLABLE
from qforecast_assets.study.storage import tables


@dataclass
class Found:
    """Candidates for the judge, and the questions for which the search itself failed."""

    candidates: list[pl.DataFrame]
    when_none: str
    failures: dict[str, NoLabel] = field(default_factory=dict)


@dataclass(frozen=True)
class Labelled:
    """One round, before the rules have passed it."""

    # question_id, addressed, status, rationale and supporting_ids
    labels: pl.DataFrame
    missing: dict[str, NoLabel]
    # What the labels rest on, to be frozen with them.
    details: dict[tables.Table, pl.DataFrame]
    # A judge that answered nothing would leave only the easy "not addressed": a wrong picture.
    judge_failed: bool = False
    plugins: dict[str, PluginRecord] = field(default_factory=dict)

    @property
    def failures(self) -> list[NoLabel]:
        return [gap for gap in self.missing.values() if gap.state != "undefined"]

    @property
    def waiting(self) -> list[NoLabel]:
        return [gap for gap in self.missing.values() if gap.state == "waiting"]

    @property
    def complete(self) -> bool:
        return not self.waiting and len(self.failures) <= MAX_UNLABELLABLE * (len(self.labels) + len(self.failures))


def judge_candidates(questions: pl.DataFrame, found: Found, judge: Judge) -> Labelled:
    candidates = pl.concat(found.candidates) if found.candidates else pl.DataFrame()
    asked = candidates.filter("worth_judging") if len(candidates) else candidates
    judged = judge.judge(asked) if len(asked) else {}
    nothing = Verdict({}, NOT_ADDRESSED, found.when_none)
    # Only a question that no judge was asked about may default to "not addressed".
    answers = {name: judged[name] for name in asked["question_id"]} if len(asked) else {}
    outcomes = {name: found.failures.get(name) or answers.get(name, nothing) for name in questions["question_id"]}
    verdicts = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Verdict)}
    return Labelled(
        label_rows(verdicts),
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, NoLabel)},
        {tables.CANDIDATES: with_relations(candidates, verdicts)},
        judge_failed=bool(judged) and not any(isinstance(outcome, Verdict) for outcome in judged.values()),
        plugins={judge.plugin.label: judge.plugin.record} if isinstance(judge, PluginJudge) else {},
    )


def label_rows(verdicts: dict[str, Verdict]) -> pl.DataFrame:
    columns = ("addressed", "status", "rationale", "supporting_ids")
    return pl.DataFrame(
        {"question_id": list(verdicts)} | {name: [getattr(v, name) for v in verdicts.values()] for name in columns},
        schema_overrides={"supporting_ids": pl.List(pl.String)},
    )


def with_relations(candidates: pl.DataFrame, verdicts: dict[str, Verdict]) -> pl.DataFrame:
    if candidates.is_empty():
        return candidates
    kept = candidates.filter(pl.col("question_id").is_in(list(verdicts)))
    relations = [verdicts[name].relations.get(paper) for name, paper in kept["question_id", "paper_id"].rows()]
    return kept.with_columns(pl.col("similarity").round(6), relation=pl.Series(relations, dtype=pl.String))
