"""v1's features of a question's own evidence."""

import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.study.storage import feature_columns


def cluster_features(questions: pl.DataFrame, evidence: pl.DataFrame) -> pl.DataFrame:
    span = (pl.col("published").max() - pl.col("published").min()).dt.total_days() / DAYS_PER_YEAR
    clusters = evidence.group_by("question_id").agg(cluster_papers=pl.col("paper_id").n_unique(), cluster_years=span)
    joined = questions.join(clusters, on="question_id", how="left", maintain_order="left")
    # Two unrelated claims are no cluster.
    is_cluster = (pl.col("cluster_papers").fill_null(0) >= 2) & pl.col("source").ne_missing("control")
    sizes = pl.when(is_cluster).then(pl.col("cluster_papers", "cluster_years")).fill_null(0)
    return joined.select(sizes, has_cluster=is_cluster)


FEATURE = Feature[Asked](feature_columns.CLUSTER, lambda asked: cluster_features(asked.questions, asked.evidence))
