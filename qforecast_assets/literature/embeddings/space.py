"""A study's embedder with its thresholds: fixed by the first seal, and named in every one."""

from collections import deque
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.scratch import kept_array
from qforecast_assets.common.text.search import blocks, top
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.embedder import Embedder, as_matrix, compute_missing, embed, uncached
from qforecast_assets.literature.embeddings.minilm_fast import FittedMap

PROBES_PER_SUBFIELD = 40
LOW_BELOW_HIGH = 0.07


@dataclass(frozen=True)
class Space:
    embedder: Embedder
    low: float
    high: float
    # The last day that the embedder or its thresholds have seen, if they were fitted in this study.
    fitted_through: date | None = None
    # A quicker way to the papers' vectors. Questions always get the embedder's own.
    shortcut: FittedMap | None = None

    @property
    def name(self) -> str:
        return (self.shortcut or self.embedder).name

    def for_papers(self, end: date) -> Embedder:
        """The shortcut has seen the future of a window that ends before it was fitted, so that one does without."""
        return self.shortcut if self.shortcut and self.shortcut.fitted_through <= end else self.embedder

    def paper_vectors(self, window: Window) -> np.ndarray:
        embedder = self.for_papers(window.end)
        name = f"vectors-{digest_of(embedder.cache_name)[:12]}"
        values = kept_array(window.keep, name, lambda: as_matrix(embed(embedder, window.texts.to_list(), "papers")))
        return values.reshape(len(window), -1 if len(window) else 0)

    @property
    def description(self) -> dict[str, str]:
        days = {
            "fitted_through": self.fitted_through,
            "map_fitted_through": self.shortcut and self.shortcut.fitted_through,
        }
        fitted = {name: str(day) for name, day in days.items() if day}
        return {"embedder": self.name, "thresholds": f"{self.low} {self.high}"} | fitted


def calibrate(embedder: Embedder, past: Past) -> tuple[float, float]:
    """The high threshold is the median top-10 similarity, with titles standing in for questions."""
    means: list[float] = []
    for _, window in past.items():
        if len(window) > 1:
            titles = window.papers["title"].gather_every(max(1, len(window) // PROBES_PER_SUBFIELD))
            probes, papers = (as_matrix(embed(embedder, t.to_list(), "papers")) for t in (titles, window.texts))
            for rows in blocks(len(probes), len(papers)):
                # The nearest paper is the title's own.
                means += top(probes[rows].astype(float) @ papers.T, 11)[1][:, 1:].mean(axis=1).tolist()
    high = round(float(np.median(means or [0.5])), 2)
    return round(high - LOW_BELOW_HIGH, 2), high


def embed_past(space: Space, past: Past) -> pl.DataFrame:
    """Make sure that every paper of a past window has its vector. Returns counts by subfield."""
    embedder = space.for_papers(past.end)
    missing = {
        key: text for _, window in past.items() for key, text in uncached(embedder, window.texts.to_list()).items()
    }
    deque(compute_missing(embedder, missing, "papers"), maxlen=0)
    return pl.DataFrame(
        [{"subfield": name, "embedder": space.name, "papers": len(window)} for name, window in past.items()]
    )
