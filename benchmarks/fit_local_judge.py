"""Fit the local judge to gpt-4o's verdicts on candidates, and print its cross-validated agreement.

With --write, save the coefficients. Released coefficients never change: a refit needs a new version name.
"""

import json
import sys
import tempfile

import numpy as np
import polars as pl
from real_data import astro_study, data_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from sklearn.model_selection import GroupKFold

from qforecast_assets.common.estimates import interval, kappa
from qforecast_assets.common.text.cleaning import tidy
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.local_judge import COEFFICIENTS_FILE, MEASURES, LocalJudge
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.literature.retrieval import describe_given
from qforecast_assets.study.folder import StudyFolder


def judged_candidates(study: StudyFolder) -> pl.DataFrame:
    """gpt-4o's verdicts on the candidates that the corpus holds, measured as the pipeline measures them."""
    verdicts = pl.read_csv(data_file("reference/judge_verdicts.csv"), schema_overrides={"paper_id": pl.String})
    questions = pl.read_ndjson(data_file("reference/labelled_questions.jsonl"), infer_schema_length=None)
    questions = questions.with_columns(tidy(pl.col("question")), cutoff=pl.col("cutoff_date").str.to_date())
    papers = query_versions(study, "FROM stored SEMI JOIN verdicts USING (paper_id)", verdicts=verdicts)
    cells = questions.join(verdicts, on="question_id", how="semi").group_by("cutoff", "subfield")
    outcomes = {day: Literature(study).period(day, study.window_end(day)) for day in questions["cutoff"].unique()}
    described = [
        describe_given(cell, papers, verdicts, outcomes[cutoff][subfield], outcomes[cutoff].rarity)
        for (cutoff, subfield), cell in cells
    ]
    return pl.concat(described).join(verdicts.drop("rank"), on=["question_id", "paper_id"]).sort("question_id", "rank")


def fit_judge(candidates: pl.DataFrame) -> LocalJudge:
    x, direct = candidates[MEASURES].to_numpy(), candidates["direct"].to_numpy()
    model = LogisticRegression(C=10, max_iter=1000).fit(x, direct)
    # Calibrated per candidate: it calls as many of them direct as gpt-4o did.
    threshold = np.quantile(model.decision_function(x), 1 - direct.mean())
    values = [*model.coef_[0], model.intercept_[0], threshold]
    names = [*MEASURES, "intercept", "threshold"]
    return LocalJudge({name: round(float(value), 4) for name, value in zip(names, values, strict=True)})


def cross_validate(candidates: pl.DataFrame) -> None:
    held_out = []
    for train, test in GroupKFold(10).split(candidates, groups=candidates["question_id"].to_list()):
        judge = fit_judge(candidates[train])
        held_out.append(
            candidates[test].with_columns(judge.log_odds, ours=judge.log_odds >= judge.coefficients["threshold"])
        )
    pairs = pl.concat(held_out)
    questions = pairs.group_by("question_id", maintain_order=True).agg(pl.col("direct", "ours").any())
    theirs, ours = questions["direct"].to_numpy(), questions["ours"].to_numpy()
    agreement = interval(lambda counts: kappa(theirs, ours, counts), np.zeros(len(ours), int))
    print(f"{len(pairs)} candidates of {len(questions)} questions; ten folds, split by question")
    print(f"per candidate: AUC {roc_auc_score(pairs['direct'], pairs['log_odds']):.3f}", end=", ")
    print(f"kappa {cohen_kappa_score(pairs['direct'], pairs['ours']):.3f}")
    print(f"per question: kappa {agreement.value:.3f} [{agreement.low:.3f}, {agreement.high:.3f}]", end=", ")
    print(f"addressed {ours.mean():.3f} against gpt-4o's {theirs.mean():.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        candidates = judged_candidates(astro_study(scratch))
    cross_validate(candidates)
    text = json.dumps(fit_judge(candidates).coefficients, indent=2) + "\n"
    print(text)
    if "--write" in sys.argv:
        COEFFICIENTS_FILE.write_text(text)
