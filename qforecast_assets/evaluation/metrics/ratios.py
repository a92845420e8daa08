"""How well a model foresaw the size of each change, where it forecast one."""

from dataclasses import asdict
from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.estimates import interval, weighted_mean
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import ROWS, clusters_of
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import SEEN_RATIO


def ratio_metrics(results: Results, model: str) -> pl.DataFrame:
    """The share of ratios inside its 80% intervals, and the mean ratio of its top and bottom tenth."""
    if SEEN_RATIO not in results.table.columns:
        return pl.DataFrame(schema=ROWS)
    seals = (seal for seal in results.seals if seal.model == model)
    sealed = pl.concat(read_sealed(results.study, tables.PREDICTIONS, s.cohort, s.trained_on, model) for s in seals)
    inside = pl.col(SEEN_RATIO).is_between("ratio_low", "ratio_high")
    bounds = sealed.select("question_id", "ratio_low", "ratio_high", cohort=pl.col("cutoff").cast(pl.String))
    joined = results.table.join(bounds.drop_nulls(), on=["cohort", "question_id"], maintain_order="left")
    ranked = joined.sort(model, maintain_order=True)
    tenth, found = len(ranked) // 10, []
    for metric, rows, value in [
        ("coverage", ranked, inside),
        ("top_tenth_ratio", ranked.tail(tenth), pl.col(SEEN_RATIO)),
        ("bottom_tenth_ratio", ranked.head(tenth), pl.col(SEEN_RATIO)),
    ]:
        if len(rows):
            values = rows.select(value).to_series().to_numpy()
            mean = interval(partial(weighted_mean, values), np.zeros(len(rows)), clusters_of(rows))
            found.append({"model": model, "metric": metric, **asdict(mean), "n": len(rows)})
    return pl.DataFrame(found, schema=ROWS)
