"""How restless the whole field is, which is the same for every item."""

import numpy as np
import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.study.storage import attention_columns
from qforecast_assets.targets.attention.counting import NOW_YEARS
from qforecast_assets.targets.attention.matched import Matched

COMMON_PAPERS = 30
# What is taken for the churn of a field that shows none beyond chance.
LEAST_CHURN = 0.005


def compute(matched: Matched) -> pl.DataFrame:
    """From its last two years, and the two before."""
    spans = [(matched.past.ages // NOW_YEARS == back).astype(float) for back in (0, 1)]
    now, before = (span.sum() + 1 for span in spans)
    counts = np.array([span @ matched.words for span in spans])
    lately, earlier = counts[:, counts.sum(axis=0) >= COMMON_PAPERS]
    churn = 0.0
    if len(lately):
        changes, share = np.log((lately + 0.5) / (earlier + 0.5)), (lately + earlier) / (now + before)
        by_chance = (1 / now + 1 / before) * (1 - share) / share
        churn = max(float(np.mean((changes - np.median(changes)) ** 2 - by_chance)), 0)
    return matched.questions.with_columns(field_churn=np.log(churn + LEAST_CHURN), field_growth=np.log(now / before))


FEATURE = Feature(attention_columns.FIELD, compute)
