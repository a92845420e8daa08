"""What an item's papers are like, whenever they appeared."""

import numpy as np
import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.matched import Matched
from qforecast_assets.targets.attention.recency import PRIOR_PAPERS, mean_over


def compute(matched: Matched) -> pl.DataFrame:
    matches, authors, words = matched.matches, matched.authors, matched.words
    total, team = matches.sum(axis=1), authors.sign().sum(axis=1)

    def above_field(values: np.ndarray) -> np.ndarray:
        return mean_over(matches, values - values.mean(), np.ones(len(values)))

    distinct_authors = (matches @ authors).sign().sum(axis=1)
    return pl.DataFrame(
        {
            "past_size": np.log1p(total),
            "title_share": np.log((matched.in_titles.sum(axis=1) + 1) / (total + PRIOR_PAPERS)),
            "query_parts": [len(query.groups) for query in matched.queries],
            "paper_words": above_field(np.log1p(words.sum(axis=1))),
            "word_rarity": above_field((words @ matched.rarity) / (words.sum(axis=1) + 1)),
            "team_size": above_field(np.log1p(team)),
            "author_output": above_field(authors @ np.log(authors.sign().sum(axis=0))),
            "author_spread": np.log((distinct_authors + PRIOR_PAPERS) / (matches @ team + PRIOR_PAPERS)),
        }
    )


FEATURE = Feature(attention_columns.UNDATED, compute)
