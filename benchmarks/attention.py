"""Skill at forecasting attention in twelve real fields, each by models that were fitted without it, and both placebos.

The items are the census and the themes. An AUC is the mean over a field's cutoffs and sets, weighted by their items.

Usage: attention.py SCRATCH_FOLDER [CORPUS ...]
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from attention_rows import DESIGNS, field_rows, open_field
from sklearn.metrics import roc_auc_score

from qforecast_assets.common.dates import add_years
from qforecast_assets.evaluation.validity.placebo import SHORTENED, SHUFFLED, placebo_backtests
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.cohort import CENSUS, THEMES
from qforecast_assets.targets.attention.coefficients import EVERY_FIELD, set_name
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.other_fields import OTHER_FIELDS

NAMES = ["date_blind", "persistence", "growth"]
# Boyack and Klavans call this much growth a year exceptional.
EXCEPTIONAL = 1.08


def own_training(rows: pl.DataFrame, cutoff: date) -> pl.DataFrame:
    """Those of the field's other cutoffs here that had closed."""
    return rows.filter(pl.col("train_cutoff") <= add_years(cutoff, -int(rows["horizon"][0])))


def forecasts(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    frames, prior = [], set_name(name if name in OTHER_FIELDS else EVERY_FIELD)
    for (cutoff,), items in rows.filter(pl.col("train_set").is_in([CENSUS, THEMES])).group_by("train_cutoff"):
        training = Training(own_training(rows, cutoff), shared={"prior": prior})
        made = {model: MODELS[model].fit(training).forecast(items) for model in NAMES}
        growth = made["growth"].select(median="ratio", low="ratio_low", high="ratio_high")
        frames.append(items.hstack(growth).with_columns(**{model: made[model]["probability"] for model in NAMES}))
    return pl.concat(frames)


def auc(rows: pl.DataFrame, model: str, *strata: str) -> float:
    parts = [part for part in rows.partition_by(*strata) if part["rising"].n_unique() == 2]
    scores = [roc_auc_score(part["rising"], part[model]) for part in parts]
    return float(np.average(scores, weights=list(map(len, parts)))) if parts else np.nan


def threat_score(rows: pl.DataFrame) -> float:
    """As many are called as should reach it by their own forecasts, and they are those with the highest medians."""
    bar = pl.max_horizontal("share_past", "share_now") / pl.col("share_now")
    # The outcome window's middle lies this many years after that of the last two.
    needed = EXCEPTIONAL ** (pl.col("horizon") / 2 + 1)
    logs = [((pl.col(name) + 0.1) / 1.1).log() for name in ("median", "high")]
    odds = (logs[0] - ((needed / bar + 0.1) / 1.1).log()) / (logs[1] - logs[0]) * np.log(9)
    rows = rows.with_columns(chance=1 / (1 + (-odds).exp()), grew=pl.col("ratio") * bar > needed)
    called = rows.select(pl.col("chance").rank(descending=True) <= pl.col("chance").sum()).to_series()
    return (called & rows["grew"]).sum() / (called | rows["grew"]).sum()


def skill(name: str, rows: pl.DataFrame) -> dict[str, object]:
    scored, strata = forecasts(name, rows), ("train_cutoff", "train_set")
    top = scored.filter(pl.col("growth").rank(descending=True).over(*strata) <= pl.len().over(*strata) / 10)
    aucs = {model: auc(scored, model, *strata) for model in NAMES}
    return {
        "field": name,
        "items": len(scored),
        "rose": scored["rising"].mean(),
        **aucs,
        "gain": aucs["growth"] - aucs["persistence"],
        "in_interval": scored.select(pl.col("ratio").is_between("low", "high").mean()).item(),
        "top_tenth": (top["share_after"] > top["share_now"]).mean(),
        "threat": threat_score(scored.filter(pl.col("share_now") > 0)),
    }


def placebos(name: str, rows: pl.DataFrame, folder: Path) -> pl.DataFrame:
    """At the last cutoff, by the product's own check."""
    if not (path := folder / f"placebos-{name}.parquet").exists():
        cutoff = rows["train_cutoff"].max()
        made = placebo_backtests(open_field(name, folder), cutoff, own_training(rows, cutoff), seed=0)
        made.rename({"addressed": "rising"}).write_parquet(path)
    return pl.read_parquet(path)


def placebo_figures(rows: pl.DataFrame) -> dict[str, float]:
    plain, shortened = (rows.filter(placebo=placebo) for placebo in (SHUFFLED, SHORTENED))
    return {
        "shuffled": auc(plain, "growth", "cohort", "question_set"),
        "and_cut": auc(shortened, "growth", "cohort", "question_set"),
        "shift": shortened["seen_ratio"].median() / plain["seen_ratio"].median() - 1,
    }


def main(folder: Path, names: list[str]) -> None:
    results = []
    for name in names:
        rows = field_rows(name, folder).filter(horizon=DESIGNS[name][2])
        results.append(skill(name, rows) | placebo_figures(placebos(name, rows, folder)))
    table = pl.DataFrame(results)
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print(pl.concat([table, table.mean().with_columns(field=pl.lit("mean"))], how="vertical_relaxed"))
    means = np.random.default_rng(0).choice(table["gain"].to_numpy(), (2000, len(table))).mean(axis=1)
    print("The mean gain's 95% interval, with fields resampled:", np.quantile(means, [0.025, 0.975]).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(DESIGNS))
