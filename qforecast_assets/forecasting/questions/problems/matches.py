"""The share of a query's papers that are on its problem's subject, judged from what those papers are like."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from qforecast_assets.forecasting.questions.problems.key_words import ASKED_ABOUT, key_words
from qforecast_assets.forecasting.questions.problems.pool import TINY
from qforecast_assets.forecasting.questions.problems.weights import MATCHING, OFFLINE, all_weights, log_odds
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

# So many papers show what the rest are like.
SAMPLE = 100


class Matches:
    def __init__(self, past: Searchable) -> None:
        self.past = past

    def on_subject(self, text: str, queries: Mapping[Query, float], sources: np.ndarray) -> np.ndarray:
        """For some queries of a problem that the `sources` raise, each with the precision that its words promise."""
        # It reads no vectors, so it serves every embedder.
        return np.asarray(expit(log_odds(all_weights()[OFFLINE][MATCHING], self.measures(text, queries, sources))))

    def measures(self, text: str, queries: Mapping[Query, float], sources: np.ndarray) -> pl.DataFrame:
        found, titles = self.past.matching(list(queries)), self.past.matching(list(queries), True).sum(axis=1)
        words, own, rows = set(key_words(text)), np.unique(sources), []
        of_sources = self.centre(own)[0]
        for query, papers, in_title in zip(queries, np.split(found.indices, found.indptr[1:-1]), titles, strict=True):
            kept = words.intersection(key_words(" ".join(phrase for group in query.groups for phrase in group)))
            centre, count = self.centre(np.setdiff1d(papers, own))
            rows.append(
                {
                    "promise": queries[query],
                    "papers": math.log1p(len(papers)),
                    "papers for each source": math.log((len(papers) + 1) / len(own)),
                    "share in titles": (in_title + 0.5) / (len(papers) + 2),
                    "share of words kept": len(kept) / max(len(words), 1),
                    "words lost": min(len(words - kept - ASKED_ABOUT), 3),
                    # Papers that hold a phrase by chance, or in several senses, share few other words.
                    "likeness to each other": math.sqrt(max(product(centre, centre) - 1 / count, 0)),
                    "likeness to sources": math.sqrt(product(centre, of_sources)),
                }
            )
        return pl.DataFrame(rows)

    @cached_property
    def rarity(self) -> np.ndarray:
        return np.asarray(np.log(len(self.past) / (self.past.words_held.sum(axis=0) + 1)))

    def centre(self, papers: np.ndarray) -> tuple[np.ndarray, int]:
        """The mean of a sample's unit vectors, and its size."""
        some = papers[:: len(papers) // SAMPLE + 1]
        held = self.past.words_held[some]
        weights, rows = self.rarity[held.indices], np.repeat(np.arange(len(some)), np.diff(held.indptr))
        weights /= np.maximum(np.sqrt(np.bincount(rows, weights**2))[rows], TINY)
        count = max(len(some), 1)
        return np.bincount(held.indices, weights, len(self.rarity)) / count, count


def product(one: np.ndarray, other: np.ndarray) -> float:
    """The index may hold later papers' words, which must not change even the rounding."""
    shared = np.flatnonzero(one)
    return math.fsum(one[shared] * other[shared])
