"""Every model's skill on the published study's 980 questions (model-labelled by gpt-4o), and an ablation of v4."""

import tempfile
from dataclasses import replace
from datetime import date

import polars as pl
from fit_local_judge import fit_judge, judged_candidates
from real_data import astro_study, data_file
from tabulate import tabulate

from qforecast_assets.evaluation.metrics.skill import AS_PUBLISHED, skill
from qforecast_assets.exchange.imports.question_sets import Options, import_file
from qforecast_assets.forecasting.features.measures.persistence import persistence_feature
from qforecast_assets.forecasting.predictions.linear_model import LinearModel
from qforecast_assets.forecasting.predictions.model import MODELS, Training, by_rank
from qforecast_assets.forecasting.training.stage import training_rows
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.storage.feature_columns import MOMENTUM

V4 = MODELS["v4"].recipe
RECIPES = {name: MODELS[name].recipe for name in by_rank(MODELS.names)} | {
    "v4 without coverage": replace(V4, features=()),
    "v4 without words": replace(V4, words=0),
    "v4 without source": replace(V4, source=False),
    "v4 with momentum": replace(V4, features=(*V4.features, *MOMENTUM)),
    "v4 with embedding": replace(V4, embedding=True),
}


def with_fair_persistence(study: StudyFolder, rows: pl.DataFrame) -> pl.DataFrame:
    """The local judge was fitted on the 2012 and 2014 verdicts, so each cohort gets one refitted without its own."""
    candidates, refitted = judged_candidates(study), []
    for cohort in (cohort for cohort in study.ledger.imports() if cohort.cutoff.year <= 2014):
        questions, evidence = read_cohort(study, cohort)
        judge, past = (
            fit_judge(candidates.join(questions, on="question_id", how="anti")),
            Literature(study).past(cohort.cutoff),
        )
        for (subfield,), cell in questions.group_by("subfield"):
            refitted.append(
                persistence_feature(cell, evidence, past[subfield], past.rarity, 5, judge).with_columns(
                    cell["question_id"]
                )
            )
    return rows.update(pl.concat(refitted), on="question_id")


def predict(training: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    known = Training(training)
    scores = {name: LinearModel(recipe).fit(known).probability(test) for name, recipe in RECIPES.items()}
    return test.select("source", "addressed", cohort=pl.col("train_cutoff").cast(pl.String), **scores)


def designs(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    cutoff, days = pl.col("train_cutoff"), rows["train_cutoff"].unique().sort()
    closed = [(rows.filter(pl.col("window_end") <= day), rows.filter(cutoff == day)) for day in days]
    return {
        "leave one cutoff out": pl.concat(
            predict(rows.filter(cutoff != day), rows.filter(cutoff == day)) for day in days
        ),
        "forward, closed windows": pl.concat(predict(training, test) for training, test in closed if len(training)),
        **{
            f"first {number} then the rest": predict(rows.filter(cutoff <= day), rows.filter(cutoff > day))
            for number, day in enumerate(days[:-1], start=1)
        },
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        study = astro_study(scratch)
        import_file(study, data_file("reference/labelled_questions.jsonl"), Options(instrument="gpt-4o"))
        scored = designs(with_fair_persistence(study, training_rows(study, date(2026, 1, 1), open_space(study))))
    found = {name: skill(table, metrics=AS_PUBLISHED) for name, table in scored.items()}
    print("Pooled AUC / within-source AUC / Brier score\n")
    cells = [
        [model, *(" / ".join(f"{v:.3f}" for v in rows.filter(model=model)["value"]) for rows in found.values())]
        for model in RECIPES
    ]
    print(tabulate(cells, ["model", *(f"{name} (n={len(table)})" for name, table in scored.items())], "github"))
    for name in list(scored)[:2]:
        for label, rows in (("v4", found[name]), ("v4 less v3", skill(scored[name], "v3", AS_PUBLISHED))):
            estimates = rows.filter(model="v4")["metric", "value", "low", "high"].rows()
            print(
                f"\n{name}, {label}:", ", ".join("{} {:.4f} [{:.3f}, {:.3f}]".format(*row) for row in estimates), end=""
            )
    print()
