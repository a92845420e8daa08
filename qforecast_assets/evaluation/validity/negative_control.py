"""Scoring the evidence planner: as a forecaster, and against what follow-up papers did."""

from typing import Any, Literal

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results, main_results
from qforecast_assets.evaluation.validity.other_labels import NO_RESULTS, Row, auc_estimates, not_run, with_note
from qforecast_assets.evaluation.validity.planner import ACTIONS, plans_for
from qforecast_assets.forecasting.questions.generate import read_cohort
from qforecast_assets.forecasting.questions.mining import TENSION
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.rounds import read_round
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage import tables

PERMUTATIONS = 2000
FOLLOW_UP = """\
These papers followed up the question. Name the one action that best describes what they mainly did:
read_paper (argued from published results), search_archive (used archival data), search_reviews (reviewed the
literature), compare_data (compared data sets), simulate (theory or simulation), reanalyse (analysed the same data
again) or observe (took new data)."""


def record_plans(study: StudyFolder) -> pl.DataFrame:
    frames = [tables.PLANS.empty()]
    for cohort in sorted({seal.cohort for seal in study.ledger.seals()}):
        questions, evidence = read_cohort(study, cohort)
        tensions = evidence.join(questions.filter(source=TENSION), on="question_id", how="semi", maintain_order="left")
        frames.append(tables.PLANS.conform(plans_for(tensions, study.field), **cohort.columns))
    return study.store.write(tables.PLANS, ["all"], pl.concat(frames))


def planner_check(study: StudyFolder) -> list[Row]:
    """A negative control: the evidence planner's utility should not forecast uptake, nor its top action the field's."""
    plans, results = record_plans(study), main_results(study)
    if results is None:
        return not_run(NO_RESULTS)
    ours = plans.filter(question_set=results.question_set).with_columns(cohort=pl.col("cutoff").cast(pl.String))
    summary = ours.group_by("cohort", "question_id", "weights").agg(pl.col("utility").mean(), pl.col("action").first())
    table = (
        results.table.select("cohort", "question_id", "question", "source", "addressed")
        .join(summary, on=["cohort", "question_id"])
        .sort("cohort", "question_id", "weights")
    )
    found = auc_estimates(table.filter(weights="default")["cohort", "source", "addressed", "question", "utility"])
    common = {"measure": "Planner utility (negative control)", "model": None}
    rows = [with_note(row, results.instrument) | common for row in found]
    if not rows:
        return not_run("No labelled tension questions hold both outcomes.")
    try:
        return rows + action_rows(study, results, table)
    except QforecastError as error:
        return rows + not_run(f"The planner's top action was not compared with follow-up papers. {error}")


def action_rows(study: StudyFolder, results: Results, table: pl.DataFrame) -> list[Row]:
    taken, rows = actions_taken(study, results, table), []
    for (weights,), part in table.join(taken, on=["cohort", "question_id"], maintain_order="left").group_by(
        "weights", maintain_order=True
    ):
        match, null, p_value = permutation_test(part["action"].to_numpy(), part["taken"].to_numpy())
        note = f"{null:.2f} expected by chance; permutation p = {p_value:.3f}; actions model-labelled"
        rows.append(
            {
                "measure": f"Top action matches follow-up ({weights})",
                "metric": "rate",
                "value": match,
                "n": len(part),
                "note": note,
            }
        )
    return rows


def permutation_test(planned: np.ndarray, taken: np.ndarray) -> tuple[float, float, float]:
    """The share that match, the share expected by chance, and the one-sided p-value."""
    planned, taken = (np.searchsorted(sorted(ACTIONS), names.astype(str)) for names in (planned, taken))
    null = (np.random.default_rng(0).permuted(np.tile(taken, (PERMUTATIONS, 1)), axis=1) == planned).mean(axis=1)
    match = float((planned == taken).mean())
    return match, float(null.mean()), float(((null >= match).sum() + 1) / (PERMUTATIONS + 1))


def actions_taken(study: StudyFolder, results: Results, table: pl.DataFrame) -> pl.DataFrame:
    model = openai_model(study.settings.judge)
    if model is None:
        raise QforecastError("That needs a language-model judge.")
    from qforecast_assets.common.llm.chat import Chat, Prompt, Reply
    from qforecast_assets.outcomes.judges.openai import quoted_papers

    class FollowUp(Reply):
        action: Literal[tuple(ACTIONS)]  # type: ignore[valid-type]

    direct = pl.concat(read_round(study, entry, tables.CANDIDATES) for entry in results.labellings).filter(
        relation="direct"
    )
    followed = table.filter("addressed", weights="default").join(
        direct.with_columns(cohort=pl.col("cutoff").cast(pl.String)), on=["cohort", "question_id"]
    )
    papers = fetch_versions(study, followed["version_id"], ["version_id", "title", "abstract"])
    cases = (
        followed.join(papers, on="version_id")
        .sort("cohort", "question_id", "rank")
        .partition_by("cohort", "question_id")
    )
    limit = study.settings.llm.abstract_characters
    prompts = [
        Prompt(FOLLOW_UP, {"question": case["question"][0], "papers": quoted_papers(case, limit)}, FollowUp)
        for case in cases
    ]
    replies: list[Any] = Chat(study, model, "follow-up coder").ask_nearly_all(prompts)
    rows = [
        (case["cohort"][0], case["question_id"][0], reply.action)
        for case, reply in zip(cases, replies, strict=True)
        if reply
    ]
    return pl.DataFrame(rows, dict.fromkeys(["cohort", "question_id", "taken"], pl.String), orient="row")
