"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Sequence

import numpy as np

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.common.llm.endpoint import Endpoint, Rejected, TooLarge
from qforecast_assets.common.llm.prices import base_url
from qforecast_assets.common.service_settings import ModelAccess
from qforecast_assets.study.settings import PUBLISHED_EMBEDDER

# At two bytes a token or more, these keep within 8,192 tokens a text and 300,000 a request.
TEXT_BYTES, REQUEST_BYTES = 16_000, 500_000


class OpenAIEmbedder:
    batch_size, batch_bytes = 2048, REQUEST_BYTES

    def __init__(self, access: ModelAccess, name: str) -> None:
        self.name = name
        self.cache_name = f"{self.name} {base_url()}"
        self.lock, self.endpoint = access.lock, Endpoint(access, self.name.removeprefix("openai:"), "embeddings")
        self.thresholds = (0.58, 0.65) if self.endpoint.model == PUBLISHED_EMBEDDER else None

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        with self.lock:
            self.endpoint.open()
            return self.request([text.encode()[:TEXT_BYTES].decode(errors="ignore") for text in texts])

    def request(self, texts: list[str]) -> np.ndarray:
        endpoint, size = self.endpoint, sum(len(text.encode()) for text in texts)
        if size > self.batch_bytes and len(texts) > 1:
            return self.in_halves(texts)
        create = endpoint.client.embeddings.with_raw_response.create
        try:
            reply = endpoint.send(lambda: create(model=endpoint.model, input=texts), size, 0)
        except Rejected as error:
            if len(texts) == 1:
                raise ServiceError(f"{endpoint.model} cannot embed the text {texts[0][:60]!r}: {error}.") from None
            if isinstance(error, TooLarge):
                # So that later batches are not refused in their turn.
                self.batch_bytes = size * 2 // 3
            return self.in_halves(texts)
        try:
            # Gemini leaves out an index of 0. With no index at all, the order is all there is to go by.
            indexed = any(item.index is not None for item in reply.data)
            by_index = {(item.index or 0) if indexed else n: item.embedding for n, item in enumerate(reply.data)}
            vectors = np.array([by_index[position] for position in range(len(texts))], float)
            if vectors.ndim == 2 and vectors.size and np.isfinite(vectors).all():
                return vectors
        except ValueError, TypeError, LookupError, AttributeError:
            pass
        raise ServiceError(f"{endpoint.model} did not return one vector for each text. Check OPENAI_BASE_URL.")

    def in_halves(self, texts: list[str]) -> np.ndarray:
        return np.vstack([self.request(texts[: len(texts) // 2]), self.request(texts[len(texts) // 2 :])])
