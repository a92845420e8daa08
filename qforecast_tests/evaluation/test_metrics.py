import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from qforecast_assets.common.estimates import draws, kappa, weighted_auc
from qforecast_assets.evaluation.metrics.skill import skill
from qforecast_tests.helpers import LOCAL, SECOND, qf_rows, real_data, refusal, sql


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(1, 3)), min_size=2, max_size=40))
def test_weighted_auc_and_kappa_agree_with_scikit_learn(rows):
    outcomes, scores, counts = map(np.array, zip(*rows, strict=True))
    assume(len(set(outcomes)) == 2)
    column = counts[:, None].astype(np.float32)
    assert weighted_auc(outcomes, scores, column)[0] == pytest.approx(
        roc_auc_score(outcomes, scores, sample_weight=counts)
    )
    expected = cohen_kappa_score(outcomes, scores > 2, sample_weight=counts)
    assert kappa(outcomes, scores > 2, column)[0] == pytest.approx(expected, abs=1e-6)


def test_resamples_keep_the_size_of_each_stratum():
    strata = np.array([2, 0, 0, 1, 2, 2, 0, 0])
    counts = np.hstack(list(draws(strata)))
    assert counts.shape == (8, 2001)
    assert [set(counts[strata == stratum].sum(axis=0)) for stratum in range(3)] == [{4}, {1}, {3}]
    assert counts.std(axis=1)[strata != 1].min() > 0.5


def published(*options):
    rows = qf_rows(".", "evaluate", real_data("reference/published_scores.csv"), *options)
    return {(row["model"], row["metric"]): (row["value"], row["low"], row["high"]) for row in rows}


def test_the_published_table_is_reproduced():
    fresh_only = ["--cohort", "2017", "--cohort", "2023"]
    everything, fresh = published(), published(*fresh_only)
    table = {
        "v1": (0.6550, 0.5900, 0.6540, 0.5927),
        "source_prior": (0.6863, 0.5, 0.6879, 0.5),
        "v2": (0.7384, 0.6539, 0.7373, 0.6656),
        "momentum": (0.7582, 0.6562, 0.7703, 0.6259),
        "v3": (0.7712, 0.6961, 0.7692, 0.6935),
    }
    for model, expected in table.items():
        found = [rows[model, metric][0] for rows in (everything, fresh) for metric in ("auc", "auc_within")]
        assert found == pytest.approx(expected, abs=0.001)
    assert everything["v3", "auc"][1:] == pytest.approx((0.743, 0.798), abs=0.01)
    assert everything["v3", "auc_within"][1:] == pytest.approx((0.650, 0.737), abs=0.01)
    assert fresh["v3_calibrated", "brier"][0] == pytest.approx(0.1912, abs=0.001)
    assert published(*fresh_only, "--versus", "v2")["v3", "auc_within"] == pytest.approx(
        (0.028, -0.008, 0.062), abs=0.01
    )
    assert published(*fresh_only, "--versus", "source_prior")["v3", "auc"] == pytest.approx(
        (0.081, 0.042, 0.123), abs=0.01
    )


def test_a_study_is_scored_on_its_sealed_predictions(finished):
    joined = sql(finished, "FROM predictions JOIN labels USING (cutoff, question_id) WHERE model = 'v3'")
    row = next(
        r for r in qf_rows(finished, "evaluate", "--cohort", SECOND) if (r["model"], r["metric"]) == ("v3", "auc")
    )
    assert row["value"] == pytest.approx(roc_auc_score(joined["addressed"], joined["probability"]))
    assert (row["instrument"], row["standing"], row["n"]) == (LOCAL, "fresh", len(joined))
    by_source = qf_rows(finished, "evaluate", "--by", "source", "--versus", "persistence")
    assert {row["source"] for row in by_source} == {"control", "evidence_tension", "future_work"}
    assert "No scored cohort is called '1999'" in refusal(finished, "evaluate", "--cohort", "1999")


def test_guessing_how_many_will_rise_at_each_cutoff_is_no_skill_within_them():
    chance = np.random.default_rng(0)
    rate = np.repeat([0.1, 0.7], [300, 100])
    table = pl.DataFrame({"cohort": rate.astype(str), "source": "any", "addressed": chance.random(400) < rate})
    table = table.with_columns(level=rate + chance.random(400) / 10)
    found = dict(skill(table, metrics=["auc", "auc_same_cutoff"])["metric", "value"].rows())
    pairs = table.filter("addressed").join(table.remove("addressed"), on="cohort")
    assert found["auc_same_cutoff"] == pytest.approx((pairs["level"] > pairs["level_right"]).mean())
    assert found["auc_same_cutoff"] < 0.6 < 0.75 < found["auc"]
