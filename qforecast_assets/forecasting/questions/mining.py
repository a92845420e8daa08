"""The evidence for one cell (a cutoff and a subfield), before anything is phrased."""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.text.search import Index
from qforecast_assets.common.text.sentences import CONFLICT, OPEN_PROBLEM, split_sentences
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.questions.screening import is_defused, main_clause, names_year_after, stands_alone
from qforecast_assets.forecasting.questions.source import Brief
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.study.field import Field, any_of

TENSION, FUTURE_WORK, DIRECT, CONTROL = "evidence_tension", "future_work", "direct_llm", "control"
MIN_PAPERS = 6
DIRECT_QUESTIONS = 5
COLUMNS = ["paper_id", "published", "title", "abstract"]


def vectors_of(texts: pl.Series) -> sparse.csr_array:
    return Index(count_terms(texts)).vectors()


def cosines_to(vectors: sparse.csr_array, row: int) -> np.ndarray:
    return np.asarray(vectors @ vectors[[row]].toarray()[0])


class Cell:
    def __init__(self, subfield: str, window: Window, field: Field, seed: int) -> None:
        self.subfield, self.field = subfield, field
        self.papers = window.papers.select(COLUMNS)
        self.seed = [seed, subfield, window.end]
        self.usable = ~names_year_after(window.end.year)
        self.conflict_markers = f"{CONFLICT}|{any_of(field.conflict_markers)}"
        self.open_problem_markers = f"{OPEN_PROBLEM}|{any_of(field.open_problem_markers)}"
        self.without_terms_of_art = (
            pl.col("sentence").str.to_lowercase().str.replace_all(any_of(field.terms_of_art), "")
        )

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(int(digest_of([self.seed, purpose])[:16], 16))

    def sample(self, count: int, purpose: str) -> pl.DataFrame:
        return self.papers[self.random(purpose).permutation(len(self.papers))[:count]]

    def marked(self, markers: str) -> pl.DataFrame:
        """Sentences by falling marker count. Ties go to the newest."""
        mentioning = self.papers.lazy().filter(pl.col("abstract").str.to_lowercase().str.contains(markers))
        return (
            split_sentences(mentioning.collect())
            .with_columns(markers=self.without_terms_of_art.str.count_matches(markers))
            .filter(pl.col("markers") > 0, self.usable)
            .filter(~is_defused())
            .with_columns(can_lead=stands_alone(self.field) & main_clause().str.contains(markers))
            .sort("markers", "published", "paper_id", descending=True, maintain_order=True)
        )

    def conflicts(self) -> pl.DataFrame:
        return self.marked(self.conflict_markers)

    def open_problems(self) -> pl.DataFrame:
        return self.marked(self.open_problem_markers)

    def claims(self, paper_count: int) -> pl.DataFrame:
        """The sentences that a control may quote, from that many random papers."""
        return split_sentences(self.sample(paper_count, CONTROL)).filter(stands_alone(self.field), self.usable)


def cells_of(past: Past, seed: int, kind: type[Cell] = Cell) -> list[Cell]:
    return [kind(name, window, past.field, seed) for name, window in past.items() if len(window) >= MIN_PAPERS]


def in_each_cell(draw: Callable[[Cell], list[Brief]], kind: type[Cell] = Cell) -> Callable[[Past, int], list[Brief]]:
    return lambda past, seed: [brief for cell in cells_of(past, seed, kind) for brief in draw(cell)]
