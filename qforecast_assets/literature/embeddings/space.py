"""A study's embedder with its thresholds: fixed by the first seal, and named in every one."""

from collections import deque
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.scratch import cached_frames
from qforecast_assets.common.text.search import blocks, top
from qforecast_assets.literature.corpus.literature import Literature, Window
from qforecast_assets.literature.corpus.past import Past
from qforecast_assets.literature.embeddings.embedder import Embedder, as_matrix, compute_missing, embed, uncached
from qforecast_assets.literature.embeddings.lsa import Lsa
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import LSA_TERMS

PROBES_PER_SUBFIELD = 40
LOW_BELOW_HIGH = 0.07


@dataclass(frozen=True)
class Space:
    embedder: Embedder
    low: float
    high: float
    # The last day that the embedder or its thresholds have seen, if they were fitted in this study.
    fitted_through: date | None = None

    def paper_vectors(self, window: Window) -> np.ndarray:
        return as_matrix(embed(self.embedder, window.texts.to_list(), "papers"))

    @property
    def description(self) -> dict[str, str]:
        fitted = {"fitted_through": str(self.fitted_through)} if self.fitted_through else {}
        return {"embedder": self.embedder.name, "thresholds": f"{self.low} {self.high}"} | fitted


def open_space(study: StudyFolder) -> Space:
    choice = study.settings.embedder
    if sealed := study.ledger.fixed_parts():
        embedder = Lsa(study, sealed["embedder"].split("-")[1]) if choice == "lsa" else pretrained(study)
        if embedder.name != sealed["embedder"]:
            raise QforecastError(
                f"The study was sealed with {sealed['embedder']}, not {embedder.name}. Run `qforecast verify`."
            )
        low, high = map(float, sealed["thresholds"].split())
        return Space(embedder, low, high, study.fitted_through)
    if choice == "lsa":
        return lsa_space(study, study.first_day)
    embedder = pretrained(study)
    if embedder.thresholds:
        return Space(embedder, *embedder.thresholds)
    return Space(embedder, *calibrate(study, embedder, study.first_day), study.first_day)


def pretrained(study: StudyFolder) -> Embedder:
    if study.settings.embedder == "minilm":
        return MiniLM()
    from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder

    return OpenAIEmbedder(study)


def lsa_space(study: StudyFolder, day: date) -> Space:
    def fit() -> list[pl.DataFrame]:
        embedder = Lsa.fitted_through(study, day)
        return [pl.DataFrame([(embedder.key, *calibrate(study, embedder, day))], orient="row")]

    key, low, high = cached_frames(study.root, "lsa", [Literature(study).state, study.basis, day], fit)[0].row(0)
    embedder = Lsa(study, key) if study.store.has(LSA_TERMS, [key]) else Lsa.fitted_through(study, day)
    return Space(embedder, low, high, day)


def calibrate(study: StudyFolder, embedder: Embedder, day: date) -> tuple[float, float]:
    """The high threshold is the median top-10 similarity, with titles standing in for questions."""
    means: list[float] = []
    for _, window in Past(study, day).items():
        if len(window) > 1:
            titles = window.papers["title"].gather_every(max(1, len(window) // PROBES_PER_SUBFIELD))
            probes, papers = (as_matrix(embed(embedder, t.to_list(), "papers")) for t in (titles, window.texts))
            for rows in blocks(len(probes), len(papers)):
                # The nearest paper is the title's own.
                means += top(probes[rows].astype(float) @ papers.T, 11)[1][:, 1:].mean(axis=1).tolist()
    high = round(float(np.median(means or [0.5])), 2)
    return round(high - LOW_BELOW_HIGH, 2), high


def embed_past(study: StudyFolder, past: Past) -> pl.DataFrame:
    """Make sure that every paper of a past window has its vector. Returns counts by subfield."""
    embedder = open_space(study).embedder
    missing = {
        key: text for _, window in past.items() for key, text in uncached(embedder, window.texts.to_list()).items()
    }
    deque(compute_missing(embedder, missing, "papers"), maxlen=0)
    return pl.DataFrame(
        [{"subfield": name, "embedder": embedder.name, "papers": len(window)} for name, window in past.items()]
    )
