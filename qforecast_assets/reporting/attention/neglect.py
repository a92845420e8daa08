"""Neglected problems: those that many groups raise, for the work that is done on them."""

import polars as pl

from qforecast_assets.forecasting.questions.problems.identity import DROPPED
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES

# "Many" is three groups, or two in a field where fewer than ENOUGH problems have three.
MANY_GROUPS, SHARED_GROUPS, ENOUGH = 3, 2, 20
NEGLECTED_SHARE = 0.2


def with_neglect(rows: pl.DataFrame) -> pl.DataFrame:
    """`neglect` is a problem's groups for each matching paper, as a multiple of the median of those raised by many."""
    groups = pl.col("groups").fill_null(0)
    fewest = MANY_GROUPS if (rows["groups"] >= MANY_GROUPS).sum() >= ENOUGH else SHARED_GROUPS
    is_ranked = (groups >= fewest) & pl.col("query").is_not_null()
    # The papers that raise it are work on it too. Without them and the added ones, the narrowest queries would lead.
    rate = pl.when(is_ranked).then(groups / (pl.max_horizontal("matches_past", "papers") + FEWEST_MATCHES))
    stands_out = (rate >= rate.quantile(1 - NEGLECTED_SHARE, "linear")) & (rate > rate.median())
    # A busy subject has a high rate too, if hundreds of papers name it or if its query misses most of them.
    work = pl.max_horizontal("subject_papers", "papers")
    stands_out &= (work <= work.filter(is_ranked).median()) & pl.col("raised").ne_missing(DROPPED)
    # A query that finds hardly a paper is more often too narrow than right. Only a small field has to rely on those.
    is_counted = pl.col("matches_past") >= FEWEST_MATCHES
    stands_out &= is_counted | ~(stands_out & is_counted).any()
    return rows.with_columns(neglect=rate / rate.median(), neglected=stands_out.fill_null(False))
