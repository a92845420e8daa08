"""How recent the papers and the words around a question are."""

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import weigh
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.literature.nearness import count_listed
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.nearby import HALF_LIVES, Nearby, mean_over, trend


def compute(nearby: Nearby) -> pl.DataFrame:
    recent = nearby.past.in_last(nearby.horizon_years)
    pace = {
        "recent_share": mean_over(nearby.around.near, recent),
        "expected_papers": nearby.questions["near_before"].to_numpy() * recent.mean(),
    }
    return pl.DataFrame(paper_trends(nearby) | stem_trends(nearby) | pace)


def paper_trends(nearby: Nearby) -> dict[str, np.ndarray]:
    around, (fast, middle, yearly, slow) = nearby.around, nearby.background[0][list(HALF_LIVES)]
    return {
        "own_trend": trend(around.own, yearly),
        "core_trend": trend(around.core, middle),
        "near_trend": trend(around.near, middle),
        "near_slow_trend": trend(around.near, slow),
        "wide_trend": trend(around.wide, middle),
        "wide_speedup": trend(around.wide, fast) - trend(around.wide, slow),
        "far_trend": trend(around.far, middle),
    }


def stem_trends(nearby: Nearby) -> dict[str, np.ndarray]:
    index, (fast, middle, slow) = nearby.past.index, (trends.to_numpy() for trends in nearby.background[1])
    terms = count_listed(nearby.questions["terms"]).onto(index.counts.vocabulary)
    parts = nearby.centres.multiply(weigh(terms, index.idf))
    return {
        "term_trend": mean_over(parts, middle),
        "term_speedup": mean_over(parts, fast - slow),
        "vocabulary_trend": nearby.above_field("vocabulary_trend"),
    }


FEATURE = Feature(attention_columns.DATED, compute)
