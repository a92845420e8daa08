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
from qforecast_assets.targets.target import ABOVE_NOW, SEEN_RATIO


def ratio_metrics(results: Results, model: str) -> pl.DataFrame:
    """The share of ratios inside its 80% intervals, and what became of each cutoff's top and bottom tenth."""
    if SEEN_RATIO not in results.table.columns:
        return pl.DataFrame(schema=ROWS)
    seals = (seal for seal in results.seals if seal.model == model)
    sealed = pl.concat(read_sealed(results.study, tables.PREDICTIONS, s.cohort, s.trained_on, model) for s in seals)
    inside = pl.col(SEEN_RATIO).is_between("ratio_low", "ratio_high")
    bounds = sealed.select("question_id", "ratio_low", "ratio_high", cohort=pl.col("cutoff").cast(pl.String))
    joined = results.table.join(bounds.drop_nulls(), on=["cohort", "question_id"], maintain_order="left")
    ranked = joined.sort(model, maintain_order=True)
    place, tenth = pl.int_range(pl.len()).over("cohort"), (pl.len() // 10).over("cohort")
    top, bottom = ranked.reverse().filter(place < tenth), ranked.filter(place < tenth)
    above_now, found = pl.col(ABOVE_NOW) if ABOVE_NOW in ranked.columns else pl.lit(None), []
    for metric, rows, value in [
        ("coverage", ranked, inside),
        ("top_tenth_ratio", top, pl.col(SEEN_RATIO)),
        ("bottom_tenth_ratio", bottom, pl.col(SEEN_RATIO)),
        ("top_tenth_above_now", top, above_now),
        ("above_now", ranked, above_now),
    ]:
        if len(rows := rows.filter(value.is_not_null())):
            values = rows.select(value).to_series().to_numpy()
            mean = interval(partial(weighted_mean, values), np.zeros(len(rows)), clusters_of(rows))
            found.append({"model": model, "metric": metric, **asdict(mean), "n": len(rows)})
    return pl.DataFrame(found, schema=ROWS)
