"""Some items and the past papers that match them: all that their features may be computed from."""

from dataclasses import dataclass

import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.features.feature import Measure
from qforecast_assets.literature.queries.search import Searchable


@dataclass(frozen=True)
class Matched:
    # With `question_id`, `question`, `source`, `query` and its counts.
    questions: pl.DataFrame
    # A row for each question and a column for each past paper, without the sources that are left out.
    matches: sparse.csr_array
    # The papers of the past window that are counted.
    past: Searchable
    horizon_years: int

    def with_papers(self, measure: Measure) -> pl.DataFrame:
        return measure(self.questions.with_columns(subfield=pl.lit("field")), self.past.with_abstracts())
