"""A cutoff's past window with the papers that count in it (rule 12), and the same count made after the cutoff."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import polars as pl
from scipy import sparse

from qforecast_assets.common.dates import add_years
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.targets.attention.counting import count_after, count_past
from qforecast_assets.targets.attention.coverage.changes import Coverage, find_coverage


@dataclass(frozen=True)
class PastWindow:
    field: WholeField
    cutoff: date
    years: int
    coverage: Coverage

    @cached_property
    def start(self) -> date:
        return add_years(self.cutoff, -self.years)

    @cached_property
    def everything(self) -> Searchable:
        return self.field.between(self.start, self.cutoff)

    @cached_property
    def counted(self) -> Searchable:
        return self.everything.where(self.coverage.is_counted)

    def count(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, sparse.csr_array]:
        """Rows with `query` and `left_out` gain their counts. The matrix marks each one's counted matches."""
        rows, matches = count_past(rows, self.counted, self.years)
        return with_coverage(rows, self.coverage, self.everything), matches

    def outcome(self, rows: pl.DataFrame, through: date, bare: pl.DataFrame | None) -> tuple[pl.DataFrame, Coverage]:
        """What became of counted rows by a later day, and the changes in coverage that had shown by then."""
        coverage = find_coverage(self.field.listed(date.min, through), self.start, through, bare, self.coverage)
        still_counted = replace(self, coverage=coverage).counted
        if len(still_counted) < len(self.counted):
            # A venue has left since, so both sides are counted without it.
            again, _ = count_past(rows, still_counted, self.years)
            rows = again.with_columns(withheld=pl.coalesce(rows["withheld"], "withheld"))
        rows = with_coverage(rows, coverage, self.field.between(self.start, through), since=self.cutoff)
        return count_after(rows, self.field.between(self.cutoff, through).where(coverage.is_counted)), coverage


def with_coverage(rows: pl.DataFrame, coverage: Coverage, papers: Searchable, since: date = date.min) -> pl.DataFrame:
    """With the change in `coverage` that bears on each row, which may be why it is `withheld`."""
    if coverage.rows.is_empty() or rows.is_empty():
        return rows.with_columns(coverage=pl.lit(None, pl.String))
    touched = coverage.touching(matches_of(rows, papers), papers.papers, since)
    cause = pl.when(touched["withheld"]).then(touched["coverage"])
    return rows.with_columns(touched["coverage"], withheld=pl.coalesce("withheld", cause))
