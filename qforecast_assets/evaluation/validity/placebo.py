"""The attention pipeline on papers whose dates are shuffled. Any skill that dates seem to add there is an artefact."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.evaluation.metrics.skill import skill
from qforecast_assets.evaluation.validity.rows import Row, not_run, with_note
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.targets.attention.pipeline import Pipeline, View
from qforecast_assets.targets.attention.scoring import with_groups

# One shuffle of a small census is noisy, so several are pooled.
ENOUGH_ROWS, MOST_SHUFFLES = 2000, 3


def backtest(view: View) -> pl.DataFrame:
    """The census with each model's forecast, and whether it rose."""
    questions, evidence = view.items(CENSUS)
    forecast = view.forecast(questions, evidence, with_reasons=False)
    if not forecast.predictions:
        return pl.DataFrame()
    seen = view.outcome(forecast.rows)
    table = seen.select("question_id", "question", "source", "query", addressed="rising", cohort=pl.lit(str(view.day)))
    for name, rows in forecast.predictions.items():
        scores = rows.select("question_id", pl.col("probability").alias(name))
        table = table.join(scores, on="question_id", maintain_order="left")
    return table.drop_nulls("addressed")


def shuffled_backtests(pipeline: Pipeline, cutoffs: Sequence[date], seed: int) -> pl.DataFrame:
    tables = list[pl.DataFrame]()
    for shuffle in range(MOST_SHUFFLES):
        if sum(map(len, tables)) >= ENOUGH_ROWS:
            break
        shuffled = pipeline.shuffled(add_years(max(cutoffs), pipeline.horizon_years), seed + shuffle)
        for view in (View(shuffled, cutoff) for cutoff in cutoffs):
            if len(table := backtest(view)):
                tables.append(table)
    return with_groups(pl.concat(tables)) if tables else pl.DataFrame()


def placebo_rows(table: pl.DataFrame, instrument: str) -> list[Row]:
    if table.is_empty():
        return not_run("With shuffled dates, no cutoff had enough to train on.")
    aucs = [row | {"measure": "Attention, dates shuffled"} for row in skill(table, None, ["auc"]).to_dicts()]
    gain = skill(table, "date_blind", ["auc"]).filter(model=GROWTH).row(0, named=True)
    gain |= {"measure": "Attention, dates shuffled: gain over date_blind", "metric": "difference"}
    return [with_note(row, instrument) for row in [*aucs, gain]]
