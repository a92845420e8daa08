"""Raters' agreement, and the evidence planner."""

import pytest

from qforecast_assets.evaluation.validity.planner import WEIGHTS, information_gain, plan
from qforecast_tests.helpers import qf_rows, real_data


def test_the_published_kappas():
    kappa = {
        (row["rater_a"], row["rater_b"]): row["kappa"]
        for row in qf_rows(".", "agreement", real_data("reference/raters.csv"))
    }
    pairs = [("human_1", "human_2"), ("human_1", "gpt_4o"), ("human_2", "gpt_4o")]
    assert [kappa[pair] for pair in pairs] == pytest.approx([0.113, -0.004, 0.142], abs=0.0005)


def test_the_planner_follows_its_formulas():
    # With even odds, a test that is right four times in five yields 1 - H(0.8) bits.
    assert information_gain(0.5, 4) == pytest.approx(0.278, abs=0.001)
    sentences = [("a", "the mass is in tension at 3 sigma."), ("b", "it is odd.")]
    action, hypothesis, utility = plan(sentences, 0, WEIGHTS["default"])[0]
    assert (action, hypothesis) == ("simulate", "artifact")
    assert utility == pytest.approx(10 * information_gain(1 / 4.3, 2.5) + 1 + 0.5 - 0.5)
