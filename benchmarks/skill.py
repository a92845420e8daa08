"""Every model's skill under gpt-4o's labels, on phrased questions and on quoted sentences, and v5 on paraphrases."""

import tempfile
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from fit_local_judge import fit_judge, judged_candidates
from real_data import astro_study, data_file
from tabulate import tabulate

from qforecast_assets.evaluation.metrics.skill import AS_PUBLISHED, skill
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.question_sets import import_file
from qforecast_assets.exchange.scoring.stage import score_questions
from qforecast_assets.forecasting.features.feature import Asked
from qforecast_assets.forecasting.features.featurise import columns_of, featurise
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, PERSISTENCE_V2
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.features import FEATURES
from qforecast_assets.targets.uptake.features.persistence import persistence_feature
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_assets.targets.uptake.target import TARGET as UPTAKE
from qforecast_assets.targets.uptake.training.stage import training_rows, with_features_added

# Every training window has closed by then.
LATER = date(2026, 1, 1)
# As the published study put them before each sentence.
FRAMES = {
    "evidence_tension": "What explains the tension reported here, and does it reflect a real effect or a systematic "
    "or analysis artifact?",
    "future_work": "How can this open problem be resolved?",
}


def with_fair_persistence(study: StudyFolder, rows: pl.DataFrame) -> pl.DataFrame:
    """The judges were fitted on the 2012 and 2014 verdicts, so each cohort gets them refitted without its own."""
    candidates = judged_candidates(study)
    for cohort in (cohort for cohort in study.ledger.imports() if cohort.cutoff.year <= 2014):
        (questions, evidence), past = read_cohort(study, cohort), Literature(study).past(cohort.cutoff)
        for name, column in ((LOCAL_V1, "persistence"), (LOCAL_V2, PERSISTENCE_V2)):
            judge = fit_judge(name, candidates.join(questions, on="question_id", how="anti"))
            for (subfield,), cell in questions.group_by("subfield"):
                refitted = persistence_feature(cell, evidence, past[subfield], past.rarity, 5, judge).to_series()
                rows = rows.update(cell.select("question_id", refitted.alias(column)), on="question_id")
    return rows


def phrased_rows(study: StudyFolder) -> pl.DataFrame:
    import_file(study, data_file("reference/labelled_questions.jsonl"), Options(instrument="gpt-4o"))
    rows = training_rows(study, LATER, open_space(study))
    return with_fair_persistence(study, with_features_added(study, rows, columns_of(FEATURES.all())))


def quoted_rows(study: StudyFolder) -> pl.DataFrame:
    quoted = pl.read_csv(data_file("reference/quoted_questions.csv")).with_columns(
        question=pl.format("{} {}", pl.col("source").replace_strict(FRAMES), "sentence"),
        train_cutoff=pl.date("cohort", 12, 31),
        addressed=pl.col("addressed") == 1,
    )
    # Both cutoffs are later than the corpus.
    asked = Asked(quoted, tables.EVIDENCE.empty(), Literature(study).past(study.complete_through), open_space(study))
    return quoted.join(featurise(asked, FEATURES.all().values()), on="question_id", maintain_order="left")


def predict(training: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    known = Training(training)
    scores = {name: MODELS[name].fit(known).probability(test) for name in UPTAKE.by_rank(MODELS.names)}
    sourceless = MODELS["v5"].fit(known).probability(test.with_columns(source=pl.lit(None, pl.String)))
    labels = test.select("source", "addressed", pl.col("^published_v3$"), cohort=pl.col("train_cutoff").cast(pl.String))
    return labels.with_columns(**scores, **{"v5, not told the source": sourceless})


def forward(training: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    days = test["train_cutoff"].unique().sort()
    pairs = [(training.filter(pl.col("window_end") <= day), test.filter(train_cutoff=day)) for day in days]
    return pl.concat(predict(closed, cohort) for closed, cohort in pairs if len(closed))


def print_skill(title: str, scored: dict[str, pl.DataFrame]) -> None:
    found = {name: skill(table, metrics=AS_PUBLISHED) for name, table in scored.items()}
    cells = [
        [model, *(" / ".join(f"{v:.3f}" for v in rows.filter(model=model)["value"]) for rows in found.values())]
        for model in next(iter(found.values()))["model"].unique(maintain_order=True)
    ]
    print(f"\n{title}: pooled AUC / within-source AUC / Brier score\n")
    print(tabulate(cells, ["model", *(f"{name} (n={len(table)})" for name, table in scored.items())], "github"), "\n")
    for name, table in scored.items():
        print(f"{name}: v5's mean is {table['v5'].mean():.3f}, and the rate {table['addressed'].mean():.3f}")
        for label, rows in (("v5", found[name]), ("v5 less v4", skill(table, "v4", AS_PUBLISHED))):
            estimates = rows.filter(model="v5")["metric", "value", "low", "high"].rows()
            print(f"  {label}:", ", ".join("{} {:.3f} [{:.3f}, {:.3f}]".format(*row) for row in estimates))


def print_placebo(rows: pl.DataFrame) -> None:
    """Labels shuffled within each cohort and source leave nothing to learn but the source."""
    values = []
    for seed in range(20):
        rows = rows.with_columns(draw=np.random.default_rng(seed).permutation(len(rows)))
        shuffled = rows.with_columns(pl.col("addressed").sort_by("draw").over("train_cutoff", "source"))
        folds = [(shuffled.remove(train_cutoff=day), shuffled.filter(train_cutoff=day)) for day in cutoffs_of(rows)]
        table = pl.concat(
            test.select(
                "source", "addressed", cohort="train_cutoff", v5=MODELS["v5"].fit(Training(known)).probability(test)
            )
            for known, test in folds
        )
        values.append(skill(table.cast({"cohort": pl.String}), metrics=["auc_within"])["value"][0])
    print(
        f"\nPlacebo, 20 shuffles: v5's within-source AUC is {np.mean(values):.3f} on average, at most {max(values):.3f}"
    )


def print_paraphrases(study: StudyFolder, file: Path) -> None:
    """Through `score`, as a user would. Unrelated questions show that a small gap is not had by scoring all alike."""
    pairs, cells = pl.read_csv(file, separator="\t"), []
    for model, source in (("v5", None), ("v5", "future_work"), ("v4", None)):
        first, second = (
            score_questions(study, texts.to_list(), LATER, model, True, source=source)["probability"].to_numpy()
            for texts in pairs
        )
        gaps, unrelated = np.abs(first - second), np.abs(first[:, None] - second)[~np.eye(len(pairs), dtype=bool)]
        cells.append(
            [model, source or "none", np.median(gaps), f"{(gaps < 0.2).sum()} of {len(gaps)}", np.median(unrelated)]
        )
    headers = ["model", "source given", "median gap", "under 0.2", "median gap of unrelated questions"]
    print("\nParaphrases\n\n" + tabulate(cells, headers, "github", floatfmt=".3f"))


def cutoffs_of(rows: pl.DataFrame) -> list[date]:
    return rows["train_cutoff"].unique().sort().to_list()


def main(study: StudyFolder) -> None:
    phrased, quoted = phrased_rows(study), quoted_rows(study)
    days = cutoffs_of(phrased)
    left_out = pl.concat(predict(phrased.remove(train_cutoff=day), phrased.filter(train_cutoff=day)) for day in days)
    from_first = predict(phrased.filter(train_cutoff=days[0]), phrased.remove(train_cutoff=days[0]))
    designs = {"one cutoff left out": left_out, "closed windows": forward(phrased, phrased), "from 2012": from_first}
    print_skill("Phrased questions", designs)
    on_all = predict(phrased, quoted)
    designs = {"trained on all": on_all, "closed windows": forward(phrased, quoted)}
    print_skill("Quoted sentences", designs | {"2019 alone": on_all.filter(cohort="2019-12-31")})
    print_placebo(phrased)
    print_paraphrases(study, Path(__file__).parent / "paraphrases.tsv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(astro_study(scratch))
