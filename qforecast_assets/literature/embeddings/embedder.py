"""What an embedder is, and the cache in front of every one."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol

import numpy as np
from filelock import Timeout
from tqdm import tqdm

from qforecast_assets.common.cache import Cache, cache_folder
from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.files import lock

log = logging.getLogger("qforecast")
SHARDS = 32


class Embedder(Protocol):
    # Both change whenever the vectors would. The first goes into seals.
    name: str
    cache_name: str
    # Cosines above which a paper is near and very near. None to calibrate them on the study's first window.
    thresholds: tuple[float, float] | None
    # The most texts, and bytes, to encode between two saves to the cache.
    batch_size: int
    batch_bytes: int

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row per text, which must not depend on the other texts."""


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype="<f4")


def as_matrix(vectors: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1 if len(vectors) else 0)


def cache_of(embedder: Embedder) -> Cache:
    return Cache(f"embeddings-{embedder.cache_name}")


def text_key(text: str) -> str:
    return sha256(text.encode())[:32]


def embed(embedder: Embedder, texts: Sequence[str], what: str = "texts") -> list[bytes]:
    """Unit vectors as little-endian float32. A killed call resumes where it stopped."""
    keys = [text_key(text) for text in texts]
    vectors = cache_of(embedder).get_many(keys)
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
    vectors |= compute_missing(embedder, missing, what)
    return [vectors[key] for key in keys]


def uncached(embedder: Embedder, texts: Sequence[str]) -> dict[str, str]:
    """The texts that have no vector yet, by key."""
    keyed = {text_key(text): text for text in texts}
    present = cache_of(embedder).present(list(keyed))
    return {key: text for key, text in keyed.items() if key not in present}


def compute_missing(embedder: Embedder, texts: dict[str, str], what: str) -> Iterator[tuple[str, bytes]]:
    if not texts:
        return
    if len(texts) > 2 * embedder.batch_size:
        log.info("Embedding %s %s with %s", f"{len(texts):,}", what, embedder.name)
    cache, computed = cache_of(embedder), 0
    with tqdm(total=len(texts), desc=f"Embedding {what}", disable=None, leave=False, delay=1) as bar:
        for keys in claim_shards(embedder, list(texts)):
            done_elsewhere = cache.get_many(keys)
            yield from done_elsewhere.items()
            bar.update(len(done_elsewhere))
            for batch in batches(embedder, {key: texts[key] for key in keys if key not in done_elsewhere}):
                rows = unit(embedder.encode(list(batch.values())))
                fresh = {key: row.tobytes() for key, row in zip(batch, rows, strict=True)}
                cache.put_many(fresh)
                yield from fresh.items()
                bar.update(len(batch))
                computed += len(batch)
    log.debug("This process embedded %s %s", computed, what)


def claim_shards(embedder: Embedder, keys: list[str]) -> Iterator[list[str]]:
    """Groups of keys, each yielded with its shards locked, so that processes share the work and repeat none."""
    shards, folder = defaultdict(list), cache_folder() / "locks" / digest_of(embedder.cache_name)[:12]
    for key in keys:
        shards[int(key[:4], 16) % SHARDS].append(key)
    while shards:
        with ExitStack() as held:
            claimed: list[str] = []
            for shard in sorted(shards):
                try:
                    held.enter_context(lock(folder / f"{shard}.lock").acquire(timeout=0))
                except Timeout:
                    continue
                if len(claimed := claimed + shards.pop(shard)) >= embedder.batch_size:
                    break
            if not claimed:
                # Others hold all that is left. Waiting with nothing held cannot deadlock.
                held.enter_context(lock(folder / f"{min(shards)}.lock"))
                claimed = shards.pop(min(shards))
            yield claimed


def batches(embedder: Embedder, texts: dict[str, str]) -> Iterator[dict[str, str]]:
    batch, size = dict[str, str](), 0
    for key, text in texts.items():
        length = len(text.encode())
        if batch and (len(batch) == embedder.batch_size or size + length > embedder.batch_bytes):
            yield batch
            batch, size = {}, 0
        batch[key], size = text, size + length
    if batch:
        yield batch
