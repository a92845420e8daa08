"""How much of a question's subject the whole field's best-matching latest papers hold."""

import polars as pl

from qforecast_assets.common.text.subject import ASKING_STEMS, subjects
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.targets.uptake.features.coverage import coverage_of


def compute(asked: Asked) -> pl.DataFrame:
    window = asked.past.latest
    coverage = coverage_of(subjects(asked.questions["question"]), window, window.rarity, ASKING_STEMS)
    return coverage.rename({"coverage": "field_coverage"})


FEATURE = Feature(["field_coverage"], compute, needs_whole_field=True)
