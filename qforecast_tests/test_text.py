from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import Index, Search
from qforecast_assets.common.text.sentences import split_sentences
from qforecast_assets.common.text.terms import STOP_WORDS, count_terms, stack
from qforecast_assets.forecasting.features.coverage import coverage_feature
from qforecast_assets.forecasting.questions.screening import is_defused, names_year_after, stands_alone
from qforecast_assets.literature.corpus.literature import Window
from qforecast_assets.study.field import load_field, locate_field
from qforecast_tests.helpers import papers


def test_a_slice_of_the_counts_searches_like_tfidf_fitted_on_that_slice_alone():
    texts, queries = (papers()["abstract"], pl.concat([papers()["title"].tail(40), pl.Series(["the", "zzz glow"])]))
    counts = stack([count_terms(texts[:100]), count_terms(texts[100:])])
    ours = Search(Index(counts.rows(slice(50, 400))), count_terms(queries)).cosine(slice(None))
    theirs = TfidfVectorizer(stop_words=STOP_WORDS, sublinear_tf=True).fit(texts[50:400])
    np.testing.assert_allclose(
        ours, (theirs.transform(queries) @ theirs.transform(texts[50:400]).T).toarray(), atol=1e-12
    )


def test_coverage_is_the_idf_weighted_share_of_the_question_with_double_credit_for_titles():
    window = Window(
        pl.DataFrame({"title": ["stars", "dust"]}), count_terms(pl.Series(["stars are red", "dust"])), date.max
    )
    frequencies = pl.DataFrame({"stem": ["red", "star"], "papers": [9, 4]})
    red, star, unseen = 1, np.log(2) + 1, np.log(10) + 1
    found = coverage_feature(pl.DataFrame({"question": ["Is the star x9 red?"]}), window, Rarity(frequencies, 9))
    assert found.item() == pytest.approx((red / 2 + star) / (red + star + unseen) / 3)


def test_sentences_survive_abbreviations():
    first = "As Smith et al. (2004) found, e.g. In Fig. 2, the mass is 1.4 solar masses or so."
    second = "A second sentence follows it, and this one is also long enough to be kept."
    assert split_sentences(pl.DataFrame({"abstract": [f"{first} {second} Short."]}))["sentence"].to_list() == [
        first,
        second,
    ]


@pytest.mark.parametrize(
    ("sentence", "usable"),
    [
        ("However, the braking index of PSR J1734-3333 challenges the current theory of pulsars.", True),
        ("We find that neutron star radii are in tension with nuclear theory.", True),
        ("This is inconsistent with the braking of pulsars.", False),
        ("Our braking index is inconsistent with other pulsars.", False),
        ("The braking index of pulsars is not inconsistent with theory.", False),
        ("We discuss the puzzling braking index of pulsars.", False),
        ("Many specifics remain elusive.", False),
        ("Neutron star radii are in tension with Planck 2013 data.", False),
    ],
)
def test_only_sentences_that_read_on_their_own_become_questions(sentence, usable):
    frame = pl.DataFrame({"title": ["The braking index of pulsars and neutron stars"], "sentence": [sentence]})
    screen = stands_alone(load_field(locate_field("astro-ph"))) & ~is_defused() & ~names_year_after(2012)
    assert frame.select(screen).item() == usable
