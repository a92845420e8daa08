"""The problems that belong to each theme."""

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.queries.search import Searchable

# A problem belongs to a theme that holds this share of its papers, and at least so many.
WITHIN, FEWEST_SHARED = 0.5, 2


def problems_of(themes: pl.DataFrame, problems: pl.DataFrame, past: Searchable) -> pl.DataFrame:
    """`theme_id`, `problem_id` and `shared_papers`. Themes and their problems keep the order that they came in."""
    of_problems = matches_of(problems, past)
    shared = (matches_of(themes, past) @ of_problems.T).tocoo()
    belongs = shared.data >= np.maximum(WITHIN * np.diff(of_problems.indptr)[shared.col], FEWEST_SHARED)
    pairs = pl.DataFrame({"theme": shared.row, "problem": shared.col, "papers": shared.data})
    pairs = pairs.filter(belongs).sort("theme", "problem")
    return pairs.select(
        theme_id=themes["question_id"].gather(pairs["theme"]),
        problem_id=problems["question_id"].gather(pairs["problem"]),
        shared_papers=pl.col("papers").cast(pl.Int64),
    )
