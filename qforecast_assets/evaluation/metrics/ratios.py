"""How well `growth` foresaw the size of each change in attention."""

from dataclasses import asdict
from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.estimates import interval, weighted_mean
from qforecast_assets.evaluation.metrics.skill import IN_INTERVAL, ROWS, SEEN_RATIO, clusters_of
from qforecast_assets.study.settings import GROWTH


def ratio_metrics(table: pl.DataFrame) -> pl.DataFrame:
    """The share of ratios inside its 80% intervals, and the mean ratio of its top and bottom tenth."""
    ranked = table.drop_nulls(GROWTH).sort(GROWTH, maintain_order=True)
    tenth, found = len(ranked) // 10, []
    for metric, rows, column in [
        ("coverage", ranked, IN_INTERVAL),
        ("top_tenth_ratio", ranked.tail(tenth), SEEN_RATIO),
        ("bottom_tenth_ratio", ranked.head(tenth), SEEN_RATIO),
    ]:
        if len(rows):
            mean = interval(partial(weighted_mean, rows[column].to_numpy()), np.zeros(len(rows)), clusters_of(rows))
            found.append({"model": GROWTH, "metric": metric, **asdict(mean), "n": len(rows)})
    return pl.DataFrame(found, schema=ROWS)
