"""Registered hypotheses and their verdicts."""

import pytest

from qforecast_tests.helpers import SECOND, qf, qf_rows, real_data, register, sql


def test_the_published_hypotheses_get_the_published_verdicts():
    rows = qf_rows(".", "evaluate", real_data("reference/published_scores.csv"), "--hypotheses", "published")
    verdicts = {row["hypothesis"]: row["verdict"] for row in rows}
    undecided = dict.fromkeys(["T5", "F1", "F2"], "undecided")
    assert verdicts == dict.fromkeys(["T1", "T3", "T4", "T6"], "holds") | {"T2": "fails"} | undecided


@pytest.mark.slow
def test_a_late_hypothesis_is_exploratory_and_an_amendment_hides_nothing(finished):
    for bar in (0.99, 0.99, 0.5):
        register(finished, SECOND.year, bar)
    qf(finished, "run")
    first, amended = sql(finished, "FROM verdicts WHERE hypothesis = 'F1'").to_dicts()
    assert (first["kind"], first["verdict"], amended["verdict"]) == ("exploratory", "fails", "holds")
    assert "above 0.99 -> 0.5" in amended["deviation"]
