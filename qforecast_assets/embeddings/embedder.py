"""What an embedder is, and the cache in front of every one."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np
from filelock import Timeout
from tqdm import tqdm

from qforecast_assets.storage.cache import Cache, cache_folder
from qforecast_assets.storage.canonical import digest_of, sha256
from qforecast_assets.storage.files import lock

log = logging.getLogger("qforecast")
SHARDS = 16


class Embedder(Protocol):
    # Changes whenever the vectors would.
    name: str
    # Cosines above which a paper is near and very near. None to calibrate them on the study's first window.
    thresholds: tuple[float, float] | None
    # Texts between two saves to the cache.
    batch_size: int

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row per text, which must not depend on the other texts."""


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype="<f4")


def as_matrix(vectors: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1 if len(vectors) else 0)


def embed(embedder: Embedder, texts: Sequence[str], what: str = "texts") -> list[bytes]:
    """Unit vectors as little-endian float32. A killed call resumes where it stopped."""
    cache, keys = Cache(f"embeddings-{embedder.name}"), [sha256(text.encode())[:32] for text in texts]
    vectors = cache.get_many(keys)
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
    if missing:
        vectors |= compute_missing(embedder, cache, missing, what)
    return [vectors[key] for key in keys]


def compute_missing(embedder: Embedder, cache: Cache, texts: dict[str, str], what: str) -> dict[str, bytes]:
    """Processes that want the same texts share the work: a text's shard is locked while it is computed."""
    shards, vectors = defaultdict(list), {}
    for key in texts:
        shards[int(key[:4], 16) % SHARDS].append(key)
    if len(texts) > 2 * embedder.batch_size:
        log.info("Embedding %s %s with %s", f"{len(texts):,}", what, embedder.name)
    locks = cache_folder() / "locks" / digest_of(embedder.name)[:12]
    with tqdm(total=len(texts), desc=f"Embedding {what}", disable=None, leave=False, delay=1) as bar:
        # First take the shards that are free, then wait for the rest.
        for patience in (0, -1):
            for shard in sorted(shards):
                with suppress(Timeout), lock(locks / f"{shard}.lock").acquire(timeout=patience):
                    keys = shards.pop(shard)
                    vectors |= cache.get_many(keys)
                    todo = [key for key in keys if key not in vectors]
                    bar.update(len(keys) - len(todo))
                    for start in range(0, len(todo), embedder.batch_size):
                        batch = todo[start : start + embedder.batch_size]
                        rows = unit(embedder.encode([texts[key] for key in batch]))
                        fresh = {key: row.tobytes() for key, row in zip(batch, rows, strict=True)}
                        cache.put_many(fresh)
                        vectors |= fresh
                        bar.update(len(batch))
    return vectors
