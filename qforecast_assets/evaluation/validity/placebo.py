"""Attention on papers whose dates are shuffled, where there is nothing to forecast. Any skill there is an artefact.

Shuffling also removes the drift in the length of abstracts. So a second placebo puts it back, by cutting the past's.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from datetime import date

import numpy as np
import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.estimates import Estimate, interval, ratio, weighted_median
from qforecast_assets.common.scratch import compute_now
from qforecast_assets.evaluation.metrics.skill import SAME_CUTOFF, clusters_of, skill
from qforecast_assets.evaluation.validity.rows import Row
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.study.cohort import CENSUS, THEMES
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.pipeline import Pipeline, View, counted
from qforecast_assets.targets.attention.scoring import with_groups
from qforecast_assets.targets.target import SEEN_RATIO

CUT = 0.13
SHUFFLED, SHORTENED = "dates shuffled", f"dates shuffled and the past's abstracts cut by {CUT:.0%}"
# The metric for how far that cut moves the median ratio, as a share of it.
SHIFT = "shift"
# One shuffle of a small field is noisy, so several are pooled.
ENOUGH_ROWS, MOST_SHUFFLES = 500, 3


def placebo_backtests(pipeline: Pipeline, cutoff: date, training: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The census and themes of shuffled papers, forecast under each placebo by the models as they were sealed."""
    shared = Training(training, shared=dict(View(pipeline, cutoff).shared))
    models = {name: model.fit(shared) for name, model in MODELS.all().items()}
    start, end = add_years(cutoff, -pipeline.past_years), add_years(cutoff, pipeline.horizon_years)
    windows = replace(pipeline, field=replace(pipeline.field, versions=pipeline.field.listed(start, end)))
    tables = list[pl.DataFrame]()
    for shuffle in range(MOST_SHUFFLES):
        shuffled = View(windows.shuffled(end, seed + shuffle), cutoff)
        shortened = with_shorter_past(shuffled)
        for name in (CENSUS, THEMES):
            questions, sources = shuffled.items(name)
            # Both count the same queries, so that only the cut tells them apart.
            questions = shuffled.with_queries(questions).drop_nulls("query")
            for placebo, view in {SHUFFLED: shuffled, SHORTENED: shortened}.items():
                if len(rows := counted(view.measure(questions, sources))):
                    seen = view.outcome(rows).select("question_id", "source", "query", "ratio", "rising")
                    scores = {model: fitted.forecast(rows)["probability"] for model, fitted in models.items()}
                    about = {"cohort": str(shuffle), "question_set": name, "placebo": placebo}
                    tables.append(seen.with_columns(**scores, **{key: pl.lit(text) for key, text in about.items()}))
        if sum(map(len, tables)) >= 2 * ENOUGH_ROWS:
            break
    if not tables:
        return pl.DataFrame()
    return pl.concat(tables).drop_nulls("rising").rename({"rising": "addressed", "ratio": SEEN_RATIO})


def with_shorter_past(view: View) -> View:
    field = view.pipeline.field
    words = pl.col("abstract").str.split(" ")
    shorter = words.list.head((words.list.len() * (1 - CUT)).round().cast(pl.Int64)).list.join(" ")
    papers = field.versions.with_columns(abstract=field.abstracts(field.versions)).with_columns(
        abstract=pl.when(pl.col("published") <= view.day).then(shorter).otherwise("abstract")
    )
    return View(replace(view.pipeline, field=WholeField.of(papers), keeper=lambda inputs: compute_now), view.day)


def placebo_rows(table: pl.DataFrame) -> Iterator[Row]:
    for (name,), rows in table.group_by("question_set", maintain_order=True):
        rows = with_groups(rows.drop("question_set"))
        each = {placebo: rows.filter(placebo=placebo).drop("placebo") for placebo in (SHUFFLED, SHORTENED)}
        for placebo, some in each.items():
            about = {"measure": f"{name.capitalize()}, {placebo}", "question_set": name, "placebo": placebo}
            yield from (row | about | {"metric": "auc"} for row in skill(some, None, [SAME_CUTOFF]).to_dicts())
        if len(both := paired(each)):
            measure = f"{name.capitalize()}: change in the median ratio when the past's abstracts are cut"
            about = {"measure": measure, "question_set": name, "placebo": SHORTENED, "metric": SHIFT}
            yield about | asdict(median_shift(both)) | {"n": len(both)}


def paired(each: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    shortened = each[SHORTENED].select("cohort", "question_id", shortened=SEEN_RATIO)
    return each[SHUFFLED].join(shortened, on=["cohort", "question_id"], maintain_order="left")


def median_shift(both: pl.DataFrame) -> Estimate:
    def shift(counts: np.ndarray) -> np.ndarray:
        whole, shortened = (weighted_median(both[name].to_numpy(), counts) for name in (SEEN_RATIO, "shortened"))
        return ratio(shortened, whole) - 1

    return interval(shift, np.zeros(len(both)), clusters_of(both))
