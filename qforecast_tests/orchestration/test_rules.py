"""Each rule, by trying to break it through Dagster directly."""

import shutil
from datetime import date
from functools import partial

import numpy as np
import polars as pl
import pytest

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.estimates import auc
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.orchestration.asset_checks import CHECKS
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.settings import MODELS_IF_UNLISTED
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.inputs import forecast_inputs
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_tests.helpers import (
    FIRST,
    FORECAST,
    LAST,
    LOCAL,
    SECOND,
    add_papers,
    column,
    edit_settings,
    failure_of,
    materialize,
    new_study,
    papers,
    prediction_digests,
    qf,
    refusal,
    sql,
    tamper,
    wait_of,
)


def scramble_after(frame, day):
    past, future = frame.filter(pl.col("published") <= day), frame.filter(pl.col("published") > day)
    noise = pl.format("Zyx{} echo sources contradict {}", pl.int_range(pl.len()), pl.col("abstract").shuffle(1))
    return pl.concat([past, future.with_columns(pl.col("title").shuffle(2), abstract=noise)])


@pytest.mark.parametrize("change", ["deleted", "scrambled"])
def test_1_papers_after_the_cutoff_do_not_reach_its_predictions(finished, tmp_path, monkeypatch, change):
    monkeypatch.setenv("QFORECAST_CACHE", str(tmp_path / "another cache"))
    corpus, complete = (papers(SECOND), SECOND) if change == "deleted" else (scramble_after(papers(), SECOND), LAST)
    root = add_papers(new_study(tmp_path / "other", [FIRST, SECOND]), corpus, complete)
    assert materialize(root, [*FORECAST, "seal", "labels"], FIRST).success
    assert materialize(root, [*FORECAST, "seal"], SECOND).success
    ours = prediction_digests(root)
    assert len(ours) == len(MODELS_IF_UNLISTED)
    assert ours.items() <= prediction_digests(finished).items()


def test_1_a_cutoff_before_lsa_was_fitted_is_refused(finished):
    assert "has seen this cutoff's future" in wait_of(materialize(finished, ["corpus"], date(2004, 6, 30)))
    assert "has seen this cutoff's future" in refusal(finished, "run", "--cutoff", "2004-06-30")


def test_2_training_fails_rather_than_shrink(ingested):
    assert f"needs the final labels of {FIRST}" in wait_of(materialize(ingested, FORECAST, SECOND))
    assert sql(ingested, "FROM predictions").is_empty()


def test_2_only_closed_windows_train(finished):
    pairs = sql(finished, "SELECT cutoff, train_cutoff FROM training_sets ORDER BY ALL").rows()
    assert pairs == [(SECOND, FIRST), (LAST, FIRST), (LAST, SECOND)]
    assert column(finished, f"SELECT model FROM seals WHERE cutoff = '{FIRST}'") == [None]


@pytest.mark.slow
def test_2_a_cutoff_added_later_leaves_seals_alone_and_a_day_decides_eligibility(finished):
    before = prediction_digests(finished)
    qf(finished, "run", "--cutoff", "2008-12-30")
    assert materialize(finished, [*FORECAST, "seal"], LAST).success
    assert prediction_digests(finished) == before
    assert sql(finished, "FROM training_sets WHERE '2008-12-30' IN (cutoff, train_cutoff)").is_empty()


def test_3_labels_before_the_seal_are_refused(ingested):
    assert materialize(ingested, FORECAST, FIRST).success
    assert "is not sealed" in wait_of(materialize(ingested, ["labels"], FIRST))
    assert sql(ingested, "FROM labels").is_empty()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "change"),
    [("predictions", {"probability": pl.col("probability") + 1e-6}), ("questions", {"question": pl.lit("Why?")})],
)
def test_3_one_changed_value_stops_verify_and_labelling(finished, table, change):
    add_papers(finished, papers(date(2014, 12, 31)), date(2014, 12, 31))
    tamper(finished, f"{table}/{LAST}*", **change)
    assert f"Table {table} does not match" in refusal(finished, "verify")
    assert f"Table {table} does not match" in failure_of(materialize(finished, ["labels"], LAST))
    assert sql(finished, f"FROM labels WHERE cutoff = '{LAST}'").is_empty()


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("features", {"near_share": pl.lit(0.123)}),
        ("training_rows", {"addressed": ~pl.col("addressed")}),
        ("labels", {"addressed": ~pl.col("addressed")}),
        ("corpus", {"subfield": pl.lit("other")}),
        ("paper_versions", {"abstract": pl.lit("Rewritten.")}),
    ],
)
def test_3_verify_covers_everything_behind_a_forecast(finished, table, change):
    assert "Verified" in qf(finished, "verify")
    tamper(finished, f"{table}/{'0' if table == 'paper_versions' else SECOND}*", **change)
    assert f"Table {table} " in refusal(finished, "verify")


def test_3_sealed_data_is_write_once(finished):
    store, key = StudyFolder(finished).store, Cohort(SECOND).key
    with pytest.raises(QforecastError, match="sealed"):
        store.write(tables.QUESTIONS, key, store.read(tables.QUESTIONS, key).head(3))


@pytest.mark.slow
def test_3_late_papers_and_corrections_do_not_enter_a_sealed_window(finished):
    ledger = (finished / "ledger.jsonl").read_bytes()
    add_papers(finished, papers().with_columns(pl.col("abstract") + " Corrected."), LAST)
    assert materialize(finished, [*FORECAST, "seal"], SECOND).success
    assert (finished / "ledger.jsonl").read_bytes() == ledger
    assert "Verified" in qf(finished, "verify")


@pytest.mark.slow
def test_3_a_seal_never_mixes_old_and_new_work(ingested):
    assert materialize(ingested, FORECAST, FIRST).success
    # Other texts, since copies would be merged.
    backwards = pl.col("title", "abstract").str.split(" ").list.reverse().list.join(" ")
    add_papers(ingested, papers().with_columns(pl.col("id") + "b", backwards, authors=pl.lit("N. Ewcomer")), LAST)
    assert materialize(ingested, ["corpus"], FIRST).success
    assert "There is no" in wait_of(materialize(ingested, ["seal"], FIRST))


@pytest.mark.slow
def test_4_a_model_added_after_the_labels_is_appended_as_dev(ingested):
    edit_settings(ingested, models=["v2"], cutoffs=[FIRST, SECOND])
    qf(ingested, "run")
    before = (ingested / "ledger.jsonl").read_bytes()
    edit_settings(ingested, models=["v2", "v4"])
    assert materialize(ingested, ["predictions", "seal"], SECOND).success
    assert (ingested / "ledger.jsonl").read_bytes().startswith(before)
    standings = dict(sql(ingested, f"SELECT model, standing FROM seals WHERE cutoff = '{SECOND}'").rows())
    assert standings == dict.fromkeys(["constant", "source_prior", "persistence", "v2"], "fresh") | {"v4": "dev"}


def test_4_any_edit_removal_or_reordering_of_the_ledger_is_caught(finished):
    path = finished / "ledger.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    for index, line in enumerate(lines):
        edited = [*lines[:index], line.replace(b'"at":"2', b'"at":"1'), *lines[index + 1 :]]
        removed = lines[:index] + lines[index + 1 :]
        moved = [line, *removed] if index else [*removed, line]
        for changed in (edited, removed, moved):
            path.write_bytes(b"".join(changed))
            assert "ledger" in refusal(finished, "verify")


def test_5_a_forecast_is_embargoed_until_its_window_closes(finished):
    add_papers(finished, papers(date(2014, 12, 30)), date(2014, 12, 30))
    assert "embargoed until" in wait_of(materialize(finished, ["labels"], LAST))
    add_papers(finished, papers(date(2014, 12, 31)), date(2014, 12, 31))
    assert materialize(finished, ["labels"], LAST).success
    assert column(finished, f"SELECT DISTINCT closed FROM labels WHERE cutoff = '{LAST}'") == [True]


@pytest.mark.slow
def test_5_provisional_labels_are_shown_never_trained_on_and_kept(finished):
    cutoff = date(2009, 12, 31)
    assert f"{cutoff} provisional (2.0 y)" in " ".join(qf(finished, "run", "--cutoff", cutoff).split())
    add_papers(finished, papers(date(2012, 12, 31)), date(2012, 12, 31))
    assert f"final labels of {cutoff}" in wait_of(materialize(finished, FORECAST, date(2012, 12, 31)))
    assert materialize(finished, ["labels"], cutoff).success
    history = f"SELECT DISTINCT round, closed, in_force FROM label_history WHERE cutoff = '{cutoff}' ORDER BY 1"
    assert sql(finished, history).rows() == [(1, False, False), (2, True, True)]


def test_6_a_cutoff_beyond_the_corpus_waits_and_is_refused_by_name(finished):
    assert f"complete only through {LAST}" in wait_of(materialize(finished, ["corpus"], date(2012, 1, 1)))
    assert f"complete only through {LAST}" in refusal(finished, "run", "--cutoff", "2012-01-01")
    edit_settings(finished, cutoffs=[FIRST, SECOND, LAST, date(2012, 1, 1)])
    assert "waiting" in qf(finished, "status")


def test_8_the_baselines_stand_beside_every_result(finished):
    printed = qf(finished, "evaluate")
    assert all(words in printed for words in ("source_prior", "Gain over persistence", LOCAL, "fresh"))


@pytest.mark.slow
def test_a_backfill_in_the_worst_order_ends_with_the_same_predictions(ingested, finished):
    for cutoff in ("2026-13-45", "2030-01-01", LAST, SECOND, FIRST):
        assert materialize(ingested, [*FORECAST, "seal", "labels"], cutoff, **{"dagster/backfill": "b"}).success
    assert prediction_digests(ingested) == prediction_digests(finished)


def test_with_labels_shuffled_skill_falls_to_chance(finished):
    rows, training = forecast_inputs(StudyFolder(finished), Cohort(SECOND), LOCAL)
    outcomes = rows.join(sql(finished, "FROM labels"), on="question_id", maintain_order="left")["addressed"].to_numpy()

    def skill(labelled):
        return auc(outcomes, MODELS["v3"].fit(Training(labelled)).probability(rows))

    shuffled = [skill(training.with_columns(pl.col("addressed").shuffle(seed))) for seed in range(60)]
    assert skill(training) > 0.7
    assert np.mean(shuffled) == pytest.approx(0.5, abs=0.06)


def test_an_invalid_partition_key_gets_a_clear_message(ingested):
    assert "'2026-13-45' is not a valid date" in failure_of(materialize(ingested, ["corpus"], "2026-13-45"))


def label_without_a_seal(root):
    facts = {"window_end": LAST, "observed_through": LAST, "labelled": 1, "unlabelled": 0, "complete": True}
    StudyFolder(root).ledger.append(
        [Labelling(cutoff=SECOND, question_set="stray", instrument=LOCAL, round=1, **facts)]
    )


BREAKS = {
    "papers_precede_cutoff": ("corpus", partial(tamper, pattern=f"corpus/{SECOND}*", published=pl.lit(LAST))),
    "evidence_precedes_cutoff": ("questions", partial(tamper, pattern=f"evidence/{SECOND}*", published=pl.lit(LAST))),
    "training_windows_closed": (
        "training_set",
        partial(tamper, pattern=f"training_rows/{SECOND}*", window_end=pl.lit(LAST)),
    ),
    "seals_hold": ("seal", partial(tamper, pattern=f"predictions/{SECOND}*", probability=pl.lit(0.123))),
    "labels_follow_the_rules": ("labels", label_without_a_seal),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", BREAKS)
def test_each_blocking_check_fails_when_stored_data_breaks_its_rule(finished, name):
    assert {spec.name for check in CHECKS for spec in check.check_specs if spec.blocking} == set(BREAKS)
    asset, spoil = BREAKS[name]
    assert materialize(finished, [asset], SECOND).success
    spoil(finished)
    result = materialize(finished, [asset], SECOND)
    assert not result.success
    assert [check.check_name for check in result.get_asset_check_evaluations() if not check.passed] == [name]


@pytest.mark.slow
def test_a_study_needs_none_of_its_scratch_files(finished):
    shutil.rmtree(finished / "derived")
    shutil.rmtree(finished / "dagster")
    assert "Verified" in qf(finished, "verify")
    assert "v4" in qf(finished, "run")
