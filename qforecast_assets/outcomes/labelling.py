"""Labelling one cohort, behind the rules: verify the seal, respect the embargo, count every failure."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.forecasting.questions.generate import read_cohort
from qforecast_assets.literature.corpus.period import Period
from qforecast_assets.literature.corpus.survey import citations_size
from qforecast_assets.literature.local_judge import LocalJudge
from qforecast_assets.literature.papers.arxiv.earlier_versions import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.literature.retrieval import MIN_SIMILARITY, retrieve
from qforecast_assets.orchestration.agenda import labels_due, missing_consent, observed_through, window_obstacle
from qforecast_assets.outcomes.verdicts import MAX_UNLABELLABLE, NOT_ADDRESSED, Judge, NoLabel, Verdict
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.rounds import record_round
from qforecast_assets.study.ledger.verification import require_intact_seals
from qforecast_assets.study.storage import tables


@dataclass
class Found:
    """Candidates for the judge, and the questions for which the search itself failed."""

    candidates: list[pl.DataFrame]
    when_none: str
    failures: dict[str, NoLabel] = field(default_factory=dict)


# From questions, their evidence and the last day that may be seen.
Finder = Callable[[StudyFolder, Cohort, pl.DataFrame, pl.DataFrame, date], Found]


def find_by_retrieval(
    study: StudyFolder, cohort: Cohort, questions: pl.DataFrame, evidence: pl.DataFrame, through: date
) -> Found:
    outcome = Period(study, cohort.cutoff, through)
    candidates = [
        retrieve(cell, outcome[subfield], outcome.rarity)
        for (subfield,), cell in questions.group_by("subfield", maintain_order=True)
    ]
    return Found(candidates, f"No paper of the outcome window reaches a similarity of {MIN_SIMILARITY}.")


def open_judge(study: StudyFolder, choice: str, cached: bool = True) -> Judge:
    if choice == "local":
        return LocalJudge()
    from qforecast_assets.outcomes.judges.openai import StrictJudge

    return StrictJudge(study, choice, cached)


def label_cohort(study: StudyFolder, cohort: Cohort, instrument: str, find: Finder, relabel: bool = False) -> None:
    require_intact_seals(study, cohort)
    if reason := window_obstacle(study, cohort):
        raise QforecastError(f"{cohort} is {reason}.")
    if not labels_due(study, cohort, instrument, patience_days=1):
        return
    if not relabel and (reason := missing_consent(study, cohort, instrument)):
        raise QforecastError(f"{cohort} keeps its labels: {reason}.")
    window_end, through = study.window_end(cohort.cutoff), observed_through(study, cohort.cutoff)
    fetch_earlier_versions(study, through)
    batch, size = last_batch(study), citations_size(study, instrument)
    questions, evidence = read_cohort(study, cohort)
    found = find(study, cohort, questions, evidence, through)
    candidates = pl.concat(found.candidates) if found.candidates else pl.DataFrame()
    asked = candidates.filter("worth_judging") if len(candidates) else candidates
    judged = open_judge(study, study.settings.judge).judge(asked) if len(asked) else {}
    nothing = Verdict({}, NOT_ADDRESSED, found.when_none)
    # Only a question that no judge was asked about may default to "not addressed".
    answers = {name: judged[name] for name in asked["question_id"]} if len(asked) else {}
    outcomes = {name: found.failures.get(name) or answers.get(name, nothing) for name in questions["question_id"]}

    verdicts = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Verdict)}
    missing = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, NoLabel)}
    failed = [outcome for outcome in missing.values() if outcome.state != "undefined"]
    waiting = [outcome for outcome in failed if outcome.state == "waiting"]
    complete = not waiting and len(failed) <= MAX_UNLABELLABLE * (len(verdicts) + len(failed))
    # A judge that answered nothing would leave only the easy "not addressed": a wrong picture.
    judge_failed = bool(judged) and not any(isinstance(outcome, Verdict) for outcome in judged.values())
    rows = [{"question_id": name, "state": gap.state, "reason": gap.reason} for name, gap in missing.items()]
    key = *cohort.key, instrument
    study.store.write(tables.UNLABELLED, key, pl.DataFrame(rows), (), **cohort.columns, instrument=instrument)

    earlier = study.ledger.labellings().get((cohort, instrument))
    progress = len(verdicts) > (earlier.labelled if earlier else 0)
    if not judge_failed and (complete or progress):
        record_round(
            study,
            cohort,
            instrument,
            label_rows(verdicts),
            with_relations(candidates, verdicts),
            window_end=window_end,
            observed_through=through,
            unlabelled=len(failed),
            complete=complete,
            papers_batch=batch,
            citations_size=size,
        )
    if judge_failed or not complete:
        reason = Counter(outcome.reason for outcome in waiting or failed).most_common(1)[0][0]
        raise (ServiceError if waiting or judge_failed else QforecastError)(
            f"{cohort}: {len(failed)} of {len(questions)} questions have no {instrument} label. {reason}\n"
            "What was obtained is kept, and the next run goes on from there."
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
