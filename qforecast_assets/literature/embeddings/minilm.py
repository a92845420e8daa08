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
WITHOUT_IT = 'set embedder = "lsa" and judge = "local-v1", and take v5 out of `models`,'
fetch = partial(download, REPOSITORY, REVISION, without_it=WITHOUT_IT)


def model_files() -> dict[str, bytes]:
    return {"tokenizer": fetch("tokenizer.json").read_bytes(), "graph": fetch("onnx/model_quantized.onnx").read_bytes()}


@cache
def load() -> tuple[Any, Any]:
    return open_model(MiniLM.name, model_files, MAX_TOKENS)


class MiniLM:
    name = cache_name = f"minilm-l6-v2-int8-{REVISION[:7]}"
    thresholds: tuple[float, float] | None = (0.56, 0.63)
    batch_size, batch_bytes = 256, 1_000_000

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        tokenizer, session = load()

        # One text a call: 8-bit activations are scaled per batch, so batch mates would change a vector.
        def encode_one(text: str) -> np.ndarray:
            ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return np.asarray(session.run(None, feed)[0][0].mean(axis=0))

        with ThreadPoolExecutor(os.cpu_count()) as streams:
            return np.stack(list(streams.map(encode_one, texts)))
