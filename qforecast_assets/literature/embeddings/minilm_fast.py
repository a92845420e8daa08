"""MiniLM's vectors for papers, estimated by a linear map from their tokens, which is fitted on papers up to one day."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.text.search import idf_of, unit_rows
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed, unit
from qforecast_assets.literature.embeddings.minilm import MiniLM, load, states_of

NAME = "minilm-fast-v1"
# With fewer papers than the least, no map is fitted.
MAX_PAPERS, MIN_PAPERS = 4000, 1000
# A token counts for less the later it comes, as the title matters most, and for less each time it is repeated.
OPENING_TOKENS, REPEAT_POWER = 16, 0.75
RIDGE, MEANING_WEIGHT = 0.3, 0.5
TOKENS_AT_ONCE = 256


def token_weights(texts: Sequence[str]) -> sparse.csr_array:
    """Texts by tokens, of the part of each text that MiniLM would read."""
    tokenizer, _ = load()
    ids = [np.array(tokens.ids, np.int32) for tokens in tokenizer.encode_batch(list(texts))]
    places = np.concatenate([np.arange(len(row)) for row in ids])
    parts = (1 + places / OPENING_TOKENS) ** -0.5, np.concatenate(ids), np.cumsum([0, *map(len, ids)])
    weights = sparse.csr_array(parts, (len(ids), tokenizer.get_vocab_size()))
    weights.sum_duplicates()
    return weights.power(REPEAT_POWER)


def token_meanings() -> np.ndarray:
    """How MiniLM reads each token alone. This gives a vector to words that the fitted papers never use."""
    tokenizer, _ = load()
    first, last = tokenizer.encode("").ids
    texts = np.array([[first, token, last] for token in range(tokenizer.get_vocab_size())])
    batches = np.split(texts, range(TOKENS_AT_ONCE, len(texts), TOKENS_AT_ONCE))
    with ThreadPoolExecutor(os.cpu_count()) as streams:
        meanings = np.vstack(list(streams.map(lambda batch: states_of(batch).mean(axis=1), batches)))
    return unit(meanings - meanings.mean(axis=0))


def fit_map(texts: pl.Series) -> pl.DataFrame:
    """Each token's vector, by ridge regression in which tokens of like meaning tend to get like vectors."""
    from scipy.linalg import solve

    exact, weights = as_matrix(embed(MiniLM(), texts.to_list(), "papers")), token_weights(texts.to_list())
    rarity = np.sqrt(idf_of(np.bincount(weights.indices, minlength=weights.shape[1]), len(texts)))
    papers, meanings = unit_rows(weights @ sparse.diags_array(rarity)), token_meanings()
    with threadpool_limits(1):
        gists = papers @ meanings
        alike = (papers @ papers.T).toarray() + MEANING_WEIGHT * gists @ gists.T + RIDGE * np.eye(len(texts))
        shares = solve(alike, exact, assume_a="pos", overwrite_a=True)
        vectors = rarity[:, None] * (papers.T @ shares + MEANING_WEIGHT * meanings @ (gists.T @ shares))
    return pl.DataFrame({"token": range(len(vectors)), "vector": [row.tobytes() for row in vectors.astype("<f2")]})


class FittedMap:
    thresholds = MiniLM.thresholds
    batch_size, batch_bytes = 5000, 20_000_000

    def __init__(self, key: str, fitted: pl.DataFrame, fitted_through: date) -> None:
        self.key, self.fitted_through, self.stored = key, fitted_through, b"".join(fitted["vector"].to_list())
        self.name = self.cache_name = f"{NAME}-{key}-{sha256(self.stored)[:12]}"

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.frombuffer(self.stored, "<f2").reshape(load()[0].get_vocab_size(), -1).astype(np.float32)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(token_weights(texts).astype(np.float32) @ self.vectors)
