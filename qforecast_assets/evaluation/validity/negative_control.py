"""Scoring the evidence planner: as a forecaster, and against what follow-up papers did."""

from typing import Literal

import numpy as np
import polars as pl

from qforecast_assets.common.llm.prompts import Asker, Prompt, Reply
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.validity.planner import ACTIONS
from qforecast_assets.evaluation.validity.rows import Row, auc_estimates, with_note
from qforecast_assets.outcomes.verdicts import quoted_papers

PERMUTATIONS = 2000
FOLLOW_UP = """\
These papers followed up the question. Name the one action that best describes what they mainly did:
read_paper (argued from published results), search_archive (used archival data), search_reviews (reviewed the
literature), compare_data (compared data sets), simulate (theory or simulation), reanalyse (analysed the same data
again) or observe (took new data)."""


def planned_outcomes(plans: pl.DataFrame, results: Results) -> pl.DataFrame:
    ours = plans.filter(question_set=results.question_set).with_columns(cohort=pl.col("cutoff").cast(pl.String))
    summary = ours.group_by("cohort", "question_id", "weights").agg(pl.col("utility").mean(), pl.col("action").first())
    outcomes = results.table.select("cohort", "question_id", "question", "source", "addressed")
    return outcomes.join(summary, on=["cohort", "question_id"]).sort("cohort", "question_id", "weights")


def utility_rows(table: pl.DataFrame, instrument: str) -> list[Row]:
    found = auc_estimates(table.filter(weights="default")["cohort", "source", "addressed", "question", "utility"])
    return [
        with_note(row, instrument) | {"measure": "Planner utility (negative control)", "model": None} for row in found
    ]


def action_rows(table: pl.DataFrame, taken: pl.DataFrame) -> list[Row]:
    rows = []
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


class FollowUp(Reply):
    action: Literal[tuple(ACTIONS)]  # type: ignore[valid-type]


def actions_taken(table: pl.DataFrame, direct: pl.DataFrame, coder: Asker, limit: int) -> pl.DataFrame:
    """`direct` has the papers that took each question up, with their texts."""
    direct = direct.with_columns(cohort=pl.col("cutoff").cast(pl.String))
    followed = table.filter("addressed", weights="default").join(direct, on=["cohort", "question_id"])
    cases = followed.sort("cohort", "question_id", "rank").partition_by("cohort", "question_id")
    prompts = [
        Prompt(FOLLOW_UP, {"question": case["question"][0], "papers": quoted_papers(case, limit)}, FollowUp)
        for case in cases
    ]
    rows = [
        (case["cohort"][0], case["question_id"][0], reply.action)
        for case, reply in zip(cases, coder.ask_nearly_all(prompts), strict=True)
        if reply
    ]
    return pl.DataFrame(rows, dict.fromkeys(["cohort", "question_id", "taken"], pl.String), orient="row")
