"""What minilm-fast loses against minilm: skill under gpt-4o's labels, and the likeness of the two sets of vectors."""

import tempfile

import numpy as np
import polars as pl
from real_data import astro_study
from skill import cutoffs_of, phrased_rows, predict, quoted_rows

from qforecast_assets.evaluation.metrics.skill import skill
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.stage import open_space

EMBEDDERS, MODELS = ("minilm", "minilm-fast"), ("momentum", "v3", "v5")


def forecasts(study):
    phrased = phrased_rows(study)
    folds = [(phrased.remove(train_cutoff=day), phrased.filter(train_cutoff=day)) for day in cutoffs_of(phrased)]
    return {"phrased": pl.concat(predict(*fold) for fold in folds), "quoted": predict(phrased, quoted_rows(study))}


def print_likeness(study):
    space, windows = open_space(study), Literature(study).period(study.first_day, study.complete_through).items()
    texts = pl.concat(window.texts for _, window in windows).unique().sort().sample(2000, seed=0).to_list()
    exact, quick = (as_matrix(embed(embedder, texts)) for embedder in (space.embedder, space.shortcut))
    print(f"Cosine on {len(texts):,} papers from after the fit: {np.mean((exact * quick).sum(axis=1)):.3f}")


if __name__ == "__main__":
    scored = {}
    for embedder in EMBEDDERS:
        with tempfile.TemporaryDirectory() as scratch:
            study = astro_study(scratch, embedder=embedder)
            scored[embedder] = forecasts(study)
            if embedder == "minilm-fast":
                print_likeness(study)
    for questions, exact in scored["minilm"].items():
        for model in MODELS:
            pair = exact.select(
                "cohort", "source", "addressed", exact=model, fast=scored["minilm-fast"][questions][model]
            )
            values = skill(pair, metrics=["auc", "auc_within"])
            cells = [" / ".join(f"{v:.3f}" for v in values.filter(model=name)["value"]) for name in ("exact", "fast")]
            gaps = skill(pair, "exact", ["auc", "auc_within"]).filter(model="fast")["value", "low", "high"].rows()
            print(
                f"| {model}, {questions} |",
                *(f"{cell} |" for cell in cells),
                *("{:+.3f} [{:.3f}, {:.3f}]".format(*g) for g in gaps),
            )
