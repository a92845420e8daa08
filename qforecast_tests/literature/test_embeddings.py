import threading
import time
from collections import Counter

import numpy as np
import pytest

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM

TEXTS = [f"text {number}" for number in range(200)]


class CountingEmbedder:
    name, cache_name, thresholds, batch_size, batch_bytes = "counting", "counting", None, 5, 1000

    def __init__(self, fail_after=None):
        self.seen, self.workers, self.fail_after = Counter(), set(), fail_after

    def encode(self, texts):
        if self.fail_after and self.seen.total() >= self.fail_after:
            raise KeyboardInterrupt
        time.sleep(0.005)
        self.seen.update(texts)
        self.workers.add(threading.get_ident())
        return np.array([[1, int(text.split()[1])] for text in texts], float)


def test_an_interrupted_embedding_resumes_and_repeats_nothing():
    embedder = CountingEmbedder(fail_after=50)
    with pytest.raises(KeyboardInterrupt):
        embed(embedder, TEXTS)
    embedder.fail_after = None
    vectors = as_matrix(embed(embedder, TEXTS + TEXTS))
    assert embedder.seen == Counter(TEXTS)
    np.testing.assert_allclose(vectors[:, 1] / vectors[:, 0], [*range(200)] * 2, rtol=1e-5)


def test_two_workers_share_the_texts_and_never_do_the_same_one():
    embedder = CountingEmbedder()
    workers = [threading.Thread(target=embed, args=(embedder, TEXTS)) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert embedder.seen == Counter(TEXTS)
    assert len(embedder.workers) == 2


@pytest.mark.slow
def test_minilm_gives_a_text_one_vector_whatever_comes_with_it():
    texts = ["Do neutron stars hold quark matter?", "The equation of state of dense nuclear matter", "Baking bread"]
    try:
        together, alone = MiniLM().encode(texts), MiniLM().encode(texts[:1])
    except ServiceError:
        pytest.skip("MiniLM cannot be downloaded")
    assert together[0].tobytes() == alone[0].tobytes()
    vectors = as_matrix(embed(MiniLM(), texts))
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
