"""Neglected problems: those that many groups raise, for the work that is done on them."""

import polars as pl

from qforecast_assets.forecasting.questions.problems.identity import DROPPED
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES

# "Many" is three groups, or two in a field where fewer than ENOUGH problems have three.
MANY_GROUPS, SHARED_GROUPS, ENOUGH = 3, 2, 20
NEGLECTED_SHARE = 0.2


def with_neglect(rows: pl.DataFrame) -> pl.DataFrame:
    """`neglect` is a problem's groups for each paper on its subject, over the median of those raised by many."""
    groups = pl.col("groups").fill_null(0)
    fewest = MANY_GROUPS if (rows["groups"] >= MANY_GROUPS).sum() >= ENOUGH else SHARED_GROUPS
    # The papers that raise it are work on it too. Without them and the added ones, the narrowest queries would lead.
    work = pl.max_horizontal("subject_papers", "papers") + FEWEST_MATCHES
    is_ranked = (groups >= fewest) & pl.col("query").is_not_null()
    # A query that finds hardly a paper is more often too narrow than right. Only a small field has to rely on those.
    is_counted = is_ranked & (pl.col("matches_past") >= FEWEST_MATCHES)
    rate = pl.when(is_counted if rows.select(is_counted.sum()).item() >= ENOUGH else is_ranked).then(groups / work)
    stands_out = (rate >= rate.quantile(1 - NEGLECTED_SHARE, "linear")) & (rate > rate.median())
    # A trouble that hundreds of papers name has a high rate too, and is anything but neglected.
    stands_out &= work <= work.filter(rate.is_not_null()).median()
    return rows.with_columns(
        neglect=rate / rate.median(), neglected=(stands_out & pl.col("raised").ne_missing(DROPPED)).fill_null(False)
    )
