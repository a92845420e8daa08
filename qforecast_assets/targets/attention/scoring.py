"""What attention adds to its labels for scoring: each question's ratio, and the group that it is resampled with."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.groups import related_groups
from qforecast_assets.targets.target import RELATED, SEEN_RATIO


def with_groups(table: pl.DataFrame, weights: pl.DataFrame) -> pl.DataFrame:
    """Takes rows with `terms`. Questions that are counted from the same papers rise and fall together."""
    groups = related_groups(table, weights).rename({"group": RELATED})
    return table.join(groups, on="question_id", maintain_order="left").drop("terms")


def with_counts(study: StudyFolder, table: pl.DataFrame, labellings: Sequence[Labelling]) -> pl.DataFrame:
    radii, weights = (
        pl.concat(study.store.read(sealed, entry.cohort.key) for entry in labellings)
        for sealed in (tables.RADII, tables.STEM_WEIGHTS)
    )
    counts = pl.concat(read_round(study, entry, tables.ATTENTION_COUNTS) for entry in labellings)
    seen = counts.join(radii, on=["cutoff", "question_id"]).select(
        "question_id", "terms", pl.col("ratio").alias(SEEN_RATIO), cohort=pl.col("cutoff").cast(pl.String)
    )
    return with_groups(table.join(seen, on=["cohort", "question_id"], maintain_order="left"), weights)
