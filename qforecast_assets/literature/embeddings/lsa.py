"""TF-IDF and SVD fitted on the papers up to one day, so that it has never seen the future."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.text.search import Index, weigh
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.literature.embeddings.embedder import as_matrix, unit

DIMENSIONS = 256
MAX_PAPERS, MIN_PAPERS, MAX_TERMS = 20_000, 20, 20_000


def fit_lsa(texts: pl.Series) -> pl.DataFrame:
    """Each term's vector, with its IDF folded in."""
    from sklearn.utils.extmath import randomized_svd

    index = Index(count_terms(texts))
    commonest = np.argsort(-index.frequency, kind="stable")[:MAX_TERMS]
    kept = np.sort(commonest[index.frequency[commonest] >= 2])
    weights = index.vectors()[:, kept].astype(np.float32)
    with threadpool_limits(1):
        _, _, components = randomized_svd(weights, min(DIMENSIONS, *weights.shape), n_iter=3, random_state=0)
    vectors = (components.T * index.idf[kept, None]).astype("<f4")
    return pl.DataFrame({"term": index.counts.vocabulary[kept], "vector": [row.tobytes() for row in vectors]})


class Lsa:
    thresholds: tuple[float, float] | None = None
    batch_size, batch_bytes = 5000, 20_000_000

    def __init__(self, key: str, fitted: pl.DataFrame) -> None:
        self.key, self.vocabulary, self.vectors = key, fitted["term"], as_matrix(fitted["vector"].to_list())
        self.name = self.cache_name = f"lsa-{key}-{sha256(self.vectors.tobytes())[:12]}"

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        counts = count_terms(pl.Series(texts, dtype=pl.String)).onto(self.vocabulary)
        return np.asarray(weigh(counts, np.ones(len(self.vocabulary))).astype(np.float32) @ self.vectors)


def among_themselves(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors from a fit to these texts alone, which therefore knows nothing that is later than they are."""
    column = pl.Series(texts, dtype=pl.String)
    if not (count_terms(column).frequency >= 2).any():
        return np.zeros((len(texts), 1), np.float32)
    return unit(Lsa("", fit_lsa(column.tail(MAX_PAPERS))).encode(texts))
