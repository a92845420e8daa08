"""What the features of attention are computed from: the past papers around each question."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.scratch import Frames
from qforecast_assets.common.text.search import presence, with_values
from qforecast_assets.forecasting.features.feature import Measure
from qforecast_assets.literature.nearness import FieldPapers
from qforecast_assets.literature.papers.authors import author_output
from qforecast_assets.targets.attention.neighbourhoods import Neighbourhoods, neighbourhoods

# Stems are many, so chance gives some of them a trend: each is drawn towards none by this many recent papers.
STEM_PRIOR = 3
HALF_LIVES = {"fast": 0.25, "middle": 0.5, "yearly": 1, "slow": 2}


@dataclass(frozen=True)
class Nearby:
    """Questions that have a radius, against the past of the whole field."""

    questions: pl.DataFrame
    sources: pl.DataFrame
    past: FieldPapers
    horizon_years: int

    @cached_property
    def around(self) -> Neighbourhoods:
        return neighbourhoods(self.questions, self.sources, self.past)

    @cached_property
    def centres(self) -> sparse.csr_array:
        """The sum of each question's near papers."""
        return self.around.near @ self.past.vectors

    @cached_property
    def background(self) -> Frames:
        return self.past.keep("background", lambda: background(self.past))

    def above_field(self, column: str) -> np.ndarray:
        values = self.background[0][column].to_numpy()
        return np.asarray(mean_over(self.around.near, values) - values.mean())

    def with_papers(self, measure: Measure) -> pl.DataFrame:
        return measure(self.questions.with_columns(subfield=pl.lit("field")), self.past.with_abstracts())


def mean_over(members: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return np.asarray(members @ values / members.sum(axis=1))


def trend(members: sparse.sparray, recency: pl.Series, prior: float = 1) -> np.ndarray:
    """For each row's papers. The prior adds ordinary papers, as many as one recent paper counts for."""
    weights = recency.to_numpy()
    added = prior * (weights**2).mean()
    return np.asarray(np.log((members @ weights + added) / (members @ np.ones(len(weights)) + added)))


def background(past: FieldPapers) -> list[pl.DataFrame]:
    """What does not depend on the question: a row for each paper, and one for each stem."""
    decayed = {name: 0.5 ** (past.ages / half_life) for name, half_life in HALF_LIVES.items()}
    recency = pl.DataFrame({name: weights / weights.mean() for name, weights in decayed.items()})
    holders = presence(past.vectors).T
    by_stem = pl.DataFrame({name: trend(holders, recency[name], STEM_PRIOR) for name in ("fast", "middle", "slow")})
    by_paper = recency.with_columns(
        author_output=author_output(past.papers["authors"]),
        length=np.log1p(np.diff(past.vectors.indptr)),
        vocabulary_trend=with_values(past.vectors, past.vectors.data**2) @ by_stem["middle"].to_numpy(),
    )
    return [by_paper, by_stem]
