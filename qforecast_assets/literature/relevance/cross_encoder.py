"""ms-marco-MiniLM-L6-v2, which reads a question and a paper together and says how well the one answers the other."""

import os
import struct
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.literature.embeddings.hub import download, open_model

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
NAME = f"ms-marco-minilm-l6-v2-int8-{REVISION[:7]}"
# What it gives to an unrelated text.
IRRELEVANT = -11.0
PAIRS_BETWEEN_SAVES = 256
SCORE = struct.Struct("<f")
WITHOUT_IT = 'set judge = "local-v1" and take v5 and v6 out of `models`'
Pair = tuple[str, str]
fetch = partial(download, REPOSITORY, REVISION, without_it=WITHOUT_IT)


def adjusted(weights: Mapping[str, np.ndarray], changes: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A large matrix's change is stored as the product of two thin ones."""
    result = dict(weights)
    for name in weights:
        if name in changes:
            result[name] = weights[name] + changes[name].astype(np.float32)
        elif f"{name}.up" in changes:
            up, down = (changes[f"{name}.{factor}"].astype(np.float64) for factor in ("up", "down"))
            result[name] = weights[name] + (up @ down).astype(np.float32)
    return result


@dataclass(frozen=True)
class CrossEncoder:
    name: str
    max_tokens: int
    # What further training has added to the published weights.
    changes: Path | None = None

    def model_files(self) -> dict[str, bytes]:
        from safetensors.numpy import load_file

        from qforecast_assets.literature.relevance.bert import classifier_graph

        weights = adjusted(load_file(fetch("model.safetensors")), load_file(self.changes) if self.changes else {})
        return {"tokenizer": fetch("tokenizer.json").read_bytes(), "graph": classifier_graph(weights)}

    @cached_property
    def opened(self) -> tuple[Any, Any]:
        return open_model(self.name, self.model_files, self.max_tokens)

    def read(self, pairs: Sequence[Pair]) -> list[float]:
        tokenizer, session = self.opened

        # One pair a call: 8-bit activations are scaled per batch, so batch mates would change a score.
        def read_one(pair: Pair) -> float:
            tokens = tokenizer.encode(pair, encode_special_tokens=True)
            feed = {"word": tokens.ids, "token_type": tokens.type_ids, "position": range(len(tokens.ids))}
            return float(session.run(None, {name: np.array([ids], np.int64) for name, ids in feed.items()})[0].item())

        with ThreadPoolExecutor(os.cpu_count()) as streams:
            return list(streams.map(read_one, pairs))

    def scores(self, pairs: Sequence[Pair]) -> np.ndarray:
        """For each question and text, from about -11 to 11. A killed call resumes where it stopped."""
        keys, kept = [digest_of(pair)[:32] for pair in pairs], Cache(f"relevance-{self.name}")
        scores = kept.get_many(keys)
        missing = list({key: pair for key, pair in zip(keys, pairs, strict=True) if key not in scores}.items())
        with tqdm(total=len(missing), desc="Reading papers", unit=" pairs", disable=None, leave=False, delay=1) as bar:
            for start in range(0, len(missing), PAIRS_BETWEEN_SAVES):
                batch = dict(missing[start : start + PAIRS_BETWEEN_SAVES])
                fresh = dict(zip(batch, map(SCORE.pack, self.read(list(batch.values()))), strict=True))
                kept.put_many(fresh)
                scores |= fresh
                bar.update(len(batch))
        return np.array([SCORE.unpack(scores[key])[0] for key in keys], float)


RELEVANCE = CrossEncoder(NAME, 256)
# Trained further to tell a paper that works on a question from one that is only near it: benchmarks/tune_judge.py.
DIRECTNESS = CrossEncoder(f"{NAME}-directness-2", 192, Path(__file__).with_name("directness.safetensors"))
