import numpy as np
import pytest
from scipy.stats import fisher_exact

from qforecast_assets.exchange.scoring.surroundings import chance_of_so_many, describe_trend


def trend(earlier, recent):
    near, papers = np.array([earlier, (0, 0), (0, 0), recent], np.float32).T
    return describe_trend(near, papers)


def test_a_large_uncertain_change_is_unclear():
    assert trend((0, 20), (6, 62)) == "unclear: 9.7% of the subfield in the last 3 years (6 papers), 0.0% before"


@pytest.mark.parametrize(
    ("earlier", "recent", "word"),
    [
        ((50, 1000), (52, 1000), "steady"),
        ((3, 100), (3, 100), "unclear"),
        ((30, 1000), (42, 1000), "unclear"),
        ((1, 100), (5, 100), "unclear"),
        ((0, 100), (9, 100), "rising"),
        ((9, 100), (0, 100), "falling"),
        ((1, 100), (2, 100), "too few"),
        ((0, 0), (9, 100), "too few"),
    ],
)
def test_the_word_for_a_trend(earlier, recent, word):
    assert trend(earlier, recent).startswith(word)


@pytest.mark.parametrize(("a", "m", "b", "n"), [(6, 62, 0, 20), (9, 10, 8, 12), (900, 50_000, 800, 48_000)])
def test_the_test_is_fishers(a, m, b, n):
    assert chance_of_so_many(a, m, b, n) == pytest.approx(fisher_exact([[a, m - a], [b, n - b]], "greater").pvalue)
