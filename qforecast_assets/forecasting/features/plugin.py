"""A user's function from a subfield's questions and past papers to numbers, as a feature."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.literature.corpus.window import PUBLIC_COLUMNS, Window
from qforecast_assets.study.plugins.plugin import Plugin


def plugin_feature(name: str, plugin: Plugin) -> Feature:
    def measure(questions: pl.DataFrame, window: Window) -> pl.DataFrame:
        shown = questions["question_id", "question", "subfield", "source"]
        values = plugin.values(pl.Float64, len(questions), shown, window.papers[PUBLIC_COLUMNS])
        if values.is_infinite().any():
            raise plugin.fail("gave an infinite value.")
        return values.fill_nan(None).to_frame(name)

    return Feature([name], lambda asked: asked.by_subfield(measure))
