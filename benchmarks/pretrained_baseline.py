"""sentence-transformers on a JSON list of texts, or of pairs. It needs an older tokenizers than ours, so runs apart."""

import json
import sys
import time
from functools import partial

from sentence_transformers import CrossEncoder, SentenceTransformer

items = json.load(sys.stdin)
if isinstance(items[0], str):
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    read = partial(model.encode, normalize_embeddings=True)
else:
    read = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", device="cpu", max_length=256).predict
read(items[:8])
started = time.perf_counter()
results = read(items)
print(json.dumps([results.tolist(), time.perf_counter() - started]))
