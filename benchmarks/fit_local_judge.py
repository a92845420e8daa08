"""Fits the local judges to a language model's marks of candidates, and prints how well they agree on unseen ones.

--write saves the coefficients of local-v3. Released ones never change: a refit needs a new version name.

Usage: fit_local_judge.py SCRATCH_FOLDER [--write]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from judge_marks import marked_candidates
from real_data import astro_study, data_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from sklearn.model_selection import GroupKFold

from qforecast_assets.common.estimates import interval, kappa
from qforecast_assets.common.text.cleaning import tidy
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.literature.relevance.cross_encoder import DIRECTNESS, RELEVANCE
from qforecast_assets.literature.relevance.local_judge import (
    MEASURES,
    LocalJudge,
    coefficients_file,
    with_cosine,
    with_reading,
)
from qforecast_assets.literature.retrieval import describe_given
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, LOCAL_V3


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
    return with_reading(with_cosine(pairs), "relevance", RELEVANCE)


def fit_judge(name: str, candidates: pl.DataFrame) -> LocalJudge:
    x, direct = candidates[MEASURES[name]].to_numpy(), candidates["theirs"].to_numpy()
    model = LogisticRegression(alpha=0.1, max_iter=1000).fit(x, direct)
    scored = candidates.with_columns(log_odds=model.decision_function(x))
    # local-v1 calls as many candidates direct as the marks do, and the others as many questions addressed.
    if name != LOCAL_V1:
        scored = scored.group_by("question_id").agg(pl.col("log_odds", "theirs").max())
    threshold = np.quantile(scored["log_odds"], 1 - scored["theirs"].mean())
    values = dict(zip(MEASURES[name], model.coef_[0], strict=True), intercept=model.intercept_[0], threshold=threshold)
    return LocalJudge(name, {key: round(float(value), 4) for key, value in values.items()})


def held_out(name: str, candidates: pl.DataFrame, folds: GroupKFold) -> pl.DataFrame:
    """The candidates, each scored by a judge that never saw its question."""
    # A judge may read only some candidates, but it answers for all.
    candidates = candidates.with_columns(addressed=pl.col("theirs").any().over("question_id"))
    splits = folds.split(candidates, groups=candidates["question_id"].to_list())
    return pl.concat(fit_judge(name, candidates[train]).score(candidates[test]) for train, test in splits)


def by_question(pairs: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    questions = pairs.group_by("question_id", maintain_order=True).agg(pl.col("addressed", "direct").any())
    return questions["addressed"].to_numpy(), questions["direct"].to_numpy()


def print_agreement(title: str, pairs: pl.DataFrame) -> None:
    theirs, ours = by_question(pairs)
    agreement = interval(lambda counts: kappa(theirs, ours, counts), np.zeros(len(ours), int))
    print(f"{title}: {len(pairs)} candidates of {len(ours)} questions")
    print(f"  per candidate: AUC {roc_auc_score(pairs['theirs'], pairs['log_odds']):.3f}", end=", ")
    print(f"kappa {cohen_kappa_score(pairs['theirs'], pairs['direct']):.3f}", end=", ")
    print(f"direct {pairs['direct'].mean():.3f} against {pairs['theirs'].mean():.3f}")
    print(f"  per question: kappa {agreement.value:.3f} [{agreement.low:.3f}, {agreement.high:.3f}]", end=", ")
    print(f"agreed {(theirs == ours).mean():.3f}, addressed {ours.mean():.3f} against {theirs.mean():.3f}")


def cross_validate(name: str, candidates: pl.DataFrame) -> None:
    """Beside each set of marks."""
    pairs = held_out(name, candidates, GroupKFold(10))
    others = [held_out(name, candidates, GroupKFold(10, shuffle=True, random_state=seed)) for seed in range(10)]
    for marks in candidates["marks"].unique(maintain_order=True):
        print_agreement(f"{name} beside {marks}, in ten folds", pairs.filter(marks=marks))
        kappas = [cohen_kappa_score(*by_question(other.filter(marks=marks))) for other in others]
        print(f"  over ten other splits: mean kappa {np.mean(kappas):.3f}, from {min(kappas):.3f} to {max(kappas):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        published = judged_candidates(astro_study(scratch)).with_columns(marks=pl.lit("gpt-4o"))
    for name in (LOCAL_V1, LOCAL_V2):
        cross_validate(name, published)
    marked = with_cosine(marked_candidates(Path(sys.argv[1])).filter(use="fitting")).with_columns(
        question_id=pl.format("{} {} {}", "field", "year", "question_id"), marks=pl.lit("judge_marks.csv")
    )
    both = with_reading(pl.concat([published, marked], how="diagonal_relaxed"), "directness", DIRECTNESS)
    cross_validate(LOCAL_V3, both)
    print(text := json.dumps(fit_judge(LOCAL_V3, both).coefficients, indent=2))
    if "--write" in sys.argv:
        coefficients_file(LOCAL_V3).write_text(f"{text}\n")
