"""A figure does not flatter (rule 11)."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import time_machine
from sklearn.metrics import roc_auc_score

from qforecast_tests.helpers import FIRST, SECOND, attempt, column, edit_settings, qf, qf_rows, refusal, sql

SCORED = f"""SELECT question, source, addressed, probability,
        question IN (SELECT question FROM questions WHERE cutoff = '{FIRST}') AS repeat
    FROM predictions JOIN labels USING (cutoff, question_id) JOIN questions USING (cutoff, question_id)
    WHERE model = 'v4'"""


def scores(count):
    chance = np.random.default_rng(0)
    addressed = np.arange(count) % 2 == 0
    model = (addressed * 0.2 + chance.random(count) * 0.8).round(3)
    frame = pl.DataFrame({"question_id": range(count), "addressed": addressed, "model": model})
    return frame.with_columns(cohort=2017, source=pl.lit("a"), question=pl.format("Why {}?", "question_id"))


def evaluate(folder, frame, *options):
    frame.write_csv(folder / "scores.csv")
    return {row["metric"]: row for row in qf_rows(".", "evaluate", folder / "scores.csv", *options)}


@pytest.mark.slow
def test_headlines_leave_out_controls_and_disclose_repeats(finished):
    everything = sql(finished, SCORED)
    real = everything.filter(pl.col("source") != "control")
    new = real.filter(~pl.col("repeat"))
    rows = {row["metric"]: row for row in qf_rows(finished, "evaluate") if row["model"] == "v4"}
    for metric, part in [("auc", everything), ("auc_no_controls", real), ("auc_new", new)]:
        assert rows[metric]["value"] == pytest.approx(roc_auc_score(part["addressed"], part["probability"]))
        assert rows[metric]["n"] == len(part)
    assert len(new) < len(real) < len(everything)

    printed, page = qf(finished, "evaluate"), Path(qf(finished, "report").strip()).read_text()
    headline = next(line for line in printed.splitlines() if line.startswith("v4"))
    assert headline.split()[1] == f"{rows['auc_no_controls']['value']:.3f}"
    assert f"AUC of the forecast<b>{rows['auc_no_controls']['value']:.2f}" in page
    assert all(f"{len(real) - len(new)} of the {len(real)}" in text for text in (printed, page))
    rate = next(row for row in qf_rows(finished, "evaluate", "--uptake") if row["source"] is None)
    assert (
        rate["n"]
        == column(finished, "SELECT count(*) FROM labels JOIN questions USING (question_id) WHERE source <> 'control'")[
            0
        ]
    )


def test_repeating_every_question_does_not_narrow_an_interval(tmp_path):
    once = evaluate(tmp_path, scores(100))["auc"]
    again = evaluate(tmp_path, pl.concat(scores(100).with_columns(cohort=2017 + n) for n in range(4)))["auc"]
    assert (again["low"], again["high"]) == pytest.approx((once["low"], once["high"]))


def test_ten_questions_give_no_interval_and_no_verdict(tmp_path):
    few = scores(10).with_columns(model=pl.col("addressed") * 0.9, flat=0.5)
    gain = evaluate(tmp_path, few, "--versus", "flat")["auc_within"]
    assert (gain["value"], gain["low"], gain["high"]) == (0.5, None, None) and "too few" in gain["note"]
    (tmp_path / "h.toml").write_text('[[hypothesis]]\nid="H"\nmetric="auc"\nmodel="model"\ncohorts=["2017"]\nabove=0.5')
    (verdict,) = qf_rows(".", "evaluate", tmp_path / "scores.csv", "--hypotheses", tmp_path / "h.toml")
    assert verdict["verdict"] == "undecided"
    few.select(item_id="question_id", a="addressed", b="addressed").write_csv(tmp_path / "raters.csv")
    (kappa,) = qf_rows(".", "agreement", tmp_path / "raters.csv")
    assert kappa["low"] is None and "too few" in kappa["note"]


@pytest.mark.parametrize("command", ["evaluate", "agreement"])
def test_a_repeated_id_is_refused(tmp_path, command):
    pl.concat([scores(30), scores(30).tail(1)]).with_columns(other="addressed").write_csv(tmp_path / "file.csv")
    assert "row 32" in refusal(".", command, tmp_path / "file.csv")


def test_no_column_vanishes_without_a_word(tmp_path):
    german = pl.col("addressed").replace_strict({True: "ja", False: "nein"})
    frame = scores(30).with_columns(percent=73, anna=german, bert=pl.lit("maybe"))
    frame.write_csv(tmp_path / "file.csv")
    scored, rated = (attempt(".", command, tmp_path / "file.csv") for command in ("evaluate", "agreement"))
    assert "percent (such as '73')" in scored.stderr
    assert "anna" in rated.stdout and "bert (such as 'maybe')" in rated.stderr


@pytest.mark.slow
def test_a_clock_set_back_does_not_make_a_backtest_prospective(ingested):
    edit_settings(ingested, cutoffs=[SECOND])
    (ingested / "mine.csv").write_text("question,cutoff,p\nWhy do ember stars flicker?,2008,0.5")
    with time_machine.travel(date(2009, 1, 15)):
        qf(ingested, "import", ingested / "mine.csv")
        qf(ingested, "run", "--until", "seal")
    assert column(ingested, "SELECT DISTINCT standing FROM seals") == ["fresh"]
