"""What a feature is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl
import polars.selectors as cs

from qforecast_assets.common.llm.prompts import Asker
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.space import Space

Measure = Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame]


class Context(Protocol):
    """Some questions, and all that their features may be computed from. Each target has its own."""

    @property
    def questions(self) -> pl.DataFrame: ...

    def with_papers(self, measure: Measure) -> pl.DataFrame:
        """Calls a function of questions and their past papers, as a plug-in is. The rows stay in order."""


@dataclass(frozen=True)
class Asked:
    """Questions, each against the past of its subfield."""

    questions: pl.DataFrame
    evidence: pl.DataFrame
    past: Past
    # Null unless a feature that is wanted needs the embedder, or the study has a feature coder.
    space: Space | None = None
    coder: Asker | None = None

    def by_subfield(self, measure: Callable[[pl.DataFrame, Window], pl.DataFrame]) -> pl.DataFrame:
        """Measures each subfield's questions against its window. The rows come back in the questions' order."""
        cells = [
            measure(cell, self.past[subfield])
            .cast({cs.numeric() | cs.boolean(): pl.Float64})
            .with_columns(cell["_position"])
            for (subfield,), cell in self.questions.with_row_index("_position").group_by(
                "subfield", maintain_order=True
            )
        ]
        return pl.concat(cells, how="vertical_relaxed").sort("_position").drop("_position")

    def with_papers(self, measure: Measure) -> pl.DataFrame:
        return self.by_subfield(lambda questions, window: measure(questions, window.papers))


@dataclass(frozen=True)
class Feature[C: Context]:
    columns: Collection[str]
    # One row a question, in their order. A question's row must not depend on the other questions.
    compute: Callable[[C], pl.DataFrame]
    needs_embedder: bool = False
    # The cross-encoder is slow and must be downloaded, so such a feature is computed only for a model that reads it.
    needs_cross_encoder: bool = False
    # It has the whole field tokenised, so the same goes for it.
    needs_whole_field: bool = False
    # Of the columns that do not hold numbers.
    types: Mapping[str, type[pl.DataType]] = field(default_factory=dict)

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: self.types.get(name, pl.Float64) for name in self.columns})
