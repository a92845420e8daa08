"""Fit the local judges to gpt-4o's verdicts on candidates, and print their cross-validated agreement.

With --write, save local-v2's coefficients. Released coefficients never change: a refit needs a new version name.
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
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.literature.relevance.local_judge import (
    MEASURES,
    LocalJudge,
    coefficients_file,
    with_cosine,
    with_relevance,
)
from qforecast_assets.literature.retrieval import describe_given
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import LOCAL_JUDGES, LOCAL_V1, LOCAL_V2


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
    theirs = verdicts.select("question_id", "paper_id", theirs="direct")
    pairs = pl.concat(described).join(theirs, on=["question_id", "paper_id"]).sort("question_id", "rank")
    return with_relevance(with_cosine(pairs))


def fit_judge(name: str, candidates: pl.DataFrame) -> LocalJudge:
    x, direct = candidates[MEASURES[name]].to_numpy(), candidates["theirs"].to_numpy()
    model = LogisticRegression(alpha=0.1, max_iter=1000).fit(x, direct)
    scored = candidates.with_columns(log_odds=model.decision_function(x))
    # local-v1 calls as many candidates direct as gpt-4o did, and local-v2 as many questions addressed.
    # local-v3 has local-v2's coefficients.
    if name != LOCAL_V1:
        scored = scored.group_by("question_id").agg(pl.col("log_odds", "theirs").max())
    threshold = np.quantile(scored["log_odds"], 1 - scored["theirs"].mean())
    values = dict(zip(MEASURES[name], model.coef_[0], strict=True), intercept=model.intercept_[0], threshold=threshold)
    return LocalJudge(name, {key: round(float(value), 4) for key, value in values.items()})


def held_out(name: str, candidates: pl.DataFrame, folds: GroupKFold) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The candidates, each scored by a judge that never saw its question, and both labels of each question."""
    splits = folds.split(candidates, groups=candidates["question_id"].to_list())
    pairs = pl.concat(fit_judge(name, candidates[train]).score(candidates[test]) for train, test in splits)
    questions = pairs.group_by("question_id", maintain_order=True).agg(pl.col("theirs", "direct").any())
    return pairs, questions["theirs"].to_numpy(), questions["direct"].to_numpy()


def cross_validate(name: str, candidates: pl.DataFrame) -> None:
    pairs, theirs, ours = held_out(name, candidates, GroupKFold(10))
    agreement = interval(lambda counts: kappa(theirs, ours, counts), np.zeros(len(ours), int))
    shuffles = [GroupKFold(10, shuffle=True, random_state=seed) for seed in range(10)]
    others = [cohen_kappa_score(*held_out(name, candidates, folds)[1:]) for folds in shuffles]
    print(f"{name}: {len(pairs)} candidates of {len(ours)} questions; ten folds, split by question")
    print(f"per candidate: AUC {roc_auc_score(pairs['theirs'], pairs['log_odds']):.3f}", end=", ")
    print(f"kappa {cohen_kappa_score(pairs['theirs'], pairs['direct']):.3f}", end=", ")
    print(f"direct {pairs['direct'].mean():.3f} against gpt-4o's {pairs['theirs'].mean():.3f}")
    print(f"per question: kappa {agreement.value:.3f} [{agreement.low:.3f}, {agreement.high:.3f}]", end=", ")
    print(f"addressed {ours.mean():.3f} against gpt-4o's {theirs.mean():.3f}")
    print(f"over ten other splits: mean kappa {np.mean(others):.3f}, from {min(others):.3f} to {max(others):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        candidates = judged_candidates(astro_study(scratch))
    for name in LOCAL_JUDGES:
        cross_validate(name, candidates)
    text = json.dumps(fit_judge(LOCAL_V2, candidates).coefficients, indent=2) + "\n"
    print(text)
    if "--write" in sys.argv:
        coefficients_file(LOCAL_V2).write_text(text)
