"""sentence-transformers on a JSON list of texts. It needs an older tokenizers than ours, so it runs apart."""

import json
import sys
import time

from sentence_transformers import SentenceTransformer

texts = json.load(sys.stdin)
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.encode(texts[:8])
started = time.perf_counter()
vectors = model.encode(texts, normalize_embeddings=True)
seconds = time.perf_counter() - started
print(json.dumps([vectors.tolist(), seconds]))
