"""v6 on a study's backtest, beside placebos, and as `score` gives it for a short question with no source.

Usage: uptake_placebo.py STUDY

STUDY has been run. Controls are left out, and all the backtest's cutoffs are pooled.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.common.estimates import auc, interval, weighted_auc
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.exchange.scoring.novelty import is_short
from qforecast_assets.forecasting.features.featurise import features_for, featurise
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.cohort import GENERATED, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.targets.uptake.feature_table import asked_at, past_of, study_features
from qforecast_assets.targets.uptake.inputs import forecast_inputs
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_assets.targets.uptake.training.stage import training_outcomes

V6 = MODELS["v6"]
SHUFFLES, JUMBLED = 100, 25


def backtests(study: StudyFolder) -> Iterator[tuple[Cohort, pl.DataFrame, pl.DataFrame]]:
    """Each cohort that has a forecast and labels, with its rows and its training rows."""
    labels = training_outcomes(study, study.complete_through or study.first_day)
    for cohort in sorted({seal.cohort for seal in study.ledger.all_seals() if seal.model == "v6"}):
        outcomes = labels.filter(train_cutoff=cohort.cutoff)["question_id", "addressed"]
        if cohort.question_set == GENERATED and len(outcomes):
            rows, training = forecast_inputs(study, cohort, training_instrument(study.settings), V6.inputs)
            yield cohort, rows.join(outcomes, on="question_id", maintain_order="left").filter(~is_control()), training


def forecast(rows: pl.DataFrame, training: pl.DataFrame) -> np.ndarray:
    return V6.fit(Training(training)).probability(rows)


def with_labels_shuffled(training: pl.DataFrame, seed: int) -> pl.DataFrame:
    return training.with_columns(pl.col("addressed").shuffle(seed).over("train_cutoff", "source"))


def with_words_shuffled(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame) -> pl.DataFrame:
    """Measured again. The first word stays, so that each is still read as a question."""
    asked = asked_at(study, cohort, past_of(study, cohort), open_space(study))
    chance, texts = np.random.default_rng(0), []
    for question in rows["question"]:
        first, *others = question.removesuffix("?").split()
        texts.append(" ".join([first, *chance.permutation(others)]) + "?")
    questions = rows[["question_id"]].join(asked.questions, on="question_id", maintain_order="left")
    asked = replace(asked, questions=questions.with_columns(question=pl.Series(texts)))
    return featurise(asked, features_for(study_features(study), V6.inputs).values()).hstack(rows[["source"]])


def print_auc(what: str, outcomes: np.ndarray, scores: np.ndarray) -> None:
    spread = np.quantile(scores, [0.1, 0.9]).round(2)
    print(f"{what} ({len(scores)}): {interval(partial(weighted_auc, outcomes, scores), outcomes)}; 80% in {spread}")


def print_placebo(what: str, aucs: list[float]) -> None:
    low, high = np.quantile(aucs, [0.025, 0.975])
    print(f"{what}: mean AUC {np.mean(aucs):.2f}, 95% in {low:.2f} to {high:.2f}, highest {max(aucs):.2f}")


def main(study: StudyFolder) -> None:
    cases = list(backtests(study))
    outcomes = np.concatenate([rows["addressed"] for _, rows, _ in cases])
    real = [forecast(rows, training) for _, rows, training in cases]
    print_auc("As sealed", outcomes, np.concatenate(real))

    relearnt, swapped = [], []
    for seed in range(SHUFFLES):
        scores = [forecast(rows, with_labels_shuffled(training, seed)) for _, rows, training in cases]
        relearnt.append(auc(outcomes, np.concatenate(scores)))
        swapped.append(auc(outcomes, np.concatenate(list(map(np.random.default_rng(seed).permutation, real)))))
    print_placebo("Training labels shuffled within cutoff and source", relearnt)
    print_placebo("Questions swapped within a cutoff", swapped)

    short = np.concatenate([is_short(rows["question"]) for _, rows, _ in cases])
    unsourced = [forecast(rows.with_columns(source=pl.lit(None, pl.String)), training) for _, rows, training in cases]
    print_auc("Short, with no source", outcomes[short], np.concatenate(unsourced)[short])

    cohort, rows, training = cases[-1]
    rows = rows.sort("question_id").sample(min(JUMBLED, len(rows)), seed=0)
    whole, jumbled = forecast(rows, training), forecast(with_words_shuffled(study, cohort, rows), training)
    gap, correlation = np.median(np.abs(whole - jumbled)), np.corrcoef(whole, jumbled)[0, 1]
    print(f"Words shuffled ({len(rows)}): median change {gap:.2f}, correlation {correlation:.2f}")


if __name__ == "__main__":
    main(StudyFolder(Path(sys.argv[1])))
