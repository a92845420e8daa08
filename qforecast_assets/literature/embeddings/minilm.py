"""all-MiniLM-L6-v2 in 8-bit ONNX."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np

from qforecast_assets.literature.embeddings.hub import download, open_model

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 256
THRESHOLDS = 0.56, 0.63
WITHOUT_IT = 'set embedder = "lsa" and judge = "local-v1", and take v5 and v6 out of `models`,'
fetch = partial(download, REPOSITORY, REVISION, without_it=WITHOUT_IT)


def model_files() -> dict[str, bytes]:
    return {"tokenizer": fetch("tokenizer.json").read_bytes(), "graph": fetch("onnx/model_quantized.onnx").read_bytes()}


@cache
def load() -> tuple[Any, Any]:
    return open_model(MiniLM.name, model_files, MAX_TOKENS)


def states_of(ids: np.ndarray) -> np.ndarray:
    """A vector for each token of each text."""
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return np.asarray(load()[1].run(None, feed)[0])


class MiniLM:
    name = cache_name = f"minilm-l6-v2-int8-{REVISION[:7]}"
    thresholds: tuple[float, float] | None = THRESHOLDS
    batch_size, batch_bytes = 256, 1_000_000

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        tokenizer, _ = load()

        # One text a call: 8-bit activations are scaled per batch, so batch mates would change a vector.
        def encode_one(text: str) -> np.ndarray:
            return np.asarray(states_of(np.array([tokenizer.encode(text).ids], np.int64))[0].mean(axis=0))

        with ThreadPoolExecutor(os.cpu_count()) as streams:
            return np.stack(list(streams.map(encode_one, texts)))
