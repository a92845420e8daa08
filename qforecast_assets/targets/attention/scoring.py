"""What attention adds to its labels for scoring: each question's ratio, and the group that it is resampled with."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.groups import related_groups
from qforecast_assets.targets.target import ABOVE_NOW, RELATED, SEEN_RATIO


def with_groups(table: pl.DataFrame) -> pl.DataFrame:
    """Takes rows with `query`. Questions that are counted from the same papers rise and fall together."""
    groups = related_groups(table).rename({"group": RELATED})
    return table.join(groups, on="question_id", maintain_order="left").drop("query")


def with_counts(study: StudyFolder, table: pl.DataFrame, labellings: Sequence[Labelling]) -> pl.DataFrame:
    counts = pl.concat(read_round(study, entry, tables.ATTENTION_COUNTS) for entry in labellings)
    seen = counts.select(
        "question_id",
        "query",
        pl.col("ratio").alias(SEEN_RATIO),
        (pl.col("share_after") > pl.col("share_now")).alias(ABOVE_NOW),
        cohort=pl.col("cutoff").cast(pl.String),
    )
    table = table.join(seen, on=["cohort", "question_id"], maintain_order="left")
    # A superseded count has no query, and went by the question's words.
    return with_groups(table.with_columns(pl.coalesce("query", "question")))
