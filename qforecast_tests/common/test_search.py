"""TF-IDF search and sentences."""

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

from qforecast_assets.common.text.search import Index, Search
from qforecast_assets.common.text.sentences import split_sentences
from qforecast_assets.common.text.terms import STOP_WORDS, count_terms, stack
from qforecast_tests.helpers import papers


def test_a_slice_of_the_counts_searches_like_tfidf_fitted_on_that_slice_alone():
    texts, queries = (papers()["abstract"], pl.concat([papers()["title"].tail(40), pl.Series(["the", "zzz glow"])]))
    counts = stack([count_terms(texts[:100]), count_terms(texts[100:])])
    ours = Search(Index(counts.rows(slice(50, 400))), count_terms(queries)).cosine(slice(None))
    theirs = TfidfVectorizer(stop_words=STOP_WORDS, sublinear_tf=True).fit(texts[50:400])
    np.testing.assert_allclose(
        ours, (theirs.transform(queries) @ theirs.transform(texts[50:400]).T).toarray(), atol=1e-12
    )


def test_sentences_survive_abbreviations():
    first = "As Smith et al. (2004) found, e.g. In Fig. 2, the mass is 1.4 solar masses or so."
    second = "A second sentence follows it, and this one is also long enough to be kept."
    assert split_sentences(pl.DataFrame({"abstract": [f"{first} {second} Short."]}))["sentence"].to_list() == [
        first,
        second,
    ]
