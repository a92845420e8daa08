"""How a question sits among its near papers, whenever they appeared."""

import numpy as np
import polars as pl

from qforecast_assets.common.text.search import row_lengths
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.nearby import Nearby


def compute(nearby: Nearby) -> pl.DataFrame:
    around = nearby.around
    radius, near = nearby.questions["radius"].to_numpy(), nearby.questions["near_before"].to_numpy()
    columns = {
        "closeness": np.log(radius),
        "term_count": np.log([len(terms.split()) for terms in nearby.questions["terms"]]),
        "own_share": np.log1p(around.own.sum(axis=1) / near),
        "rim_crowding": np.log(around.within_rim / near),
        "wide_closeness": np.log(around.wide_radius / radius),
        "cohesion": np.log(row_lengths(nearby.centres) / near),
        "author_output": nearby.above_field("author_output"),
        "paper_length": nearby.above_field("length"),
    }
    return pl.DataFrame(columns)


FEATURE = Feature(attention_columns.UNDATED, compute)
