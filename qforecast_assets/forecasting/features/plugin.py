"""A user's function from questions and past papers to numbers, as a feature."""

import polars as pl

from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.literature.corpus.window import PUBLIC_COLUMNS
from qforecast_assets.study.folder import StudyFolder


def plugin_feature(study: StudyFolder, name: str) -> Feature:
    """Nothing of it is run yet."""
    plugin = study.plugin("features", name)

    def measure(questions: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
        shown = questions["question_id", "question", "subfield", "source"]
        values = plugin.values(pl.Float64, len(questions), shown, papers[PUBLIC_COLUMNS])
        if values.is_infinite().any():
            raise plugin.fail("gave an infinite value.")
        return values.fill_nan(None).to_frame(name)

    return Feature([name], lambda asked: asked.with_papers(measure))
