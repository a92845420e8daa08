"""`evaluate` and `compare`, for both outcomes and for other people's models."""

import re
import shutil

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from qforecast_assets import Study, compare
from qforecast_assets.reporting.intervals import with_interval
from qforecast_tests.evaluation.test_flattery import scores
from qforecast_tests.helpers import SECOND, edit_settings, qf, qf_rows, refusal, sql

COUNTED = f"""FROM attention JOIN questions USING (cutoff, question_set, question_id)
    WHERE cutoff = '{SECOND}' AND source <> 'control' AND rising IS NOT NULL"""
CLAIM = """
[[hypothesis]]
id = "T"
metric = "auc"
model = "trend"
instrument = "attention"
question_set = "themes"
cohorts = ["2008"]
above = 0.5
"""
PLUGIN = """
from sklearn.linear_model import LogisticRegression

from qforecast_assets import Classifier

trend = Classifier(LogisticRegression(), ["year_trend"])
"""


def cells(latex):
    return [line.removesuffix(r" \\").split(" & ") for line in latex.splitlines() if " & " in line]


def test_a_file_of_scores_gives_a_row_a_model_with_words_for_headings(tmp_path):
    scores(60).with_columns(half_way=0.5).write_csv(tmp_path / "50%.csv")
    command = "evaluate", tmp_path / "50%.csv", "--versus", "model"
    gain = next(row for row in qf_rows(".", *command) if row["metric"] == "auc_no_controls")
    latex, markdown = (qf(".", *command, "--format", style) for style in ("latex", "markdown"))
    heading, row = cells(latex)
    assert heading == ["Model", "Questions", "Pooled AUC gain", "Within-source gain", "Brier difference"]
    assert gain["value"] < 0 and row[:3] == [r"half\_way", "60", with_interval(gain).replace("-", "$-$")]
    assert latex.count("{") == latex.count("}") and not re.search(r"(?<!\\)[%_]", latex)
    assert re.search(rf"\| half_way +\| +60 \| {re.escape(with_interval(gain))}", markdown)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outcome", "question_set", "metric", "heading"),
    [("uptake", "generated", "auc_no_controls", "Pooled AUC"), ("attention", "themes", "auc_same_cutoff", "AUC")],
)
def test_a_papers_table_has_the_figures_of_the_rows(both, outcome, question_set, metric, heading):
    command = "evaluate", "--outcome", outcome, "--cohort", question_set
    rows = [row for row in qf_rows(both, *command) if row["metric"] == metric]
    latex = qf(both, *command, "--format", "latex")
    expected = [[row["model"].replace("_", r"\_"), with_interval(row)] for row in rows]
    assert [line[:2] for line in cells(latex)] == [["Model", heading], *expected]
    assert all(words in latex for words in ("Simulated", rows[0]["instrument"], "standing fresh", f"{rows[0]['n']} q"))


@pytest.mark.slow
def test_question_sets_are_compared_on_attention(both):
    rose = dict(sql(both, f"SELECT question_set, avg(rising::INT) {COUNTED} GROUP BY ALL").rows())
    rows = qf_rows(both, "evaluate", "--uptake", "--outcome", "attention", "--cohort", SECOND)
    shares = {(row["question_set"], row["versus"]): row["value"] for row in rows if row["source"] is None}
    gaps = {(name, "census"): rose[name] - rose["census"] for name in ("generated", "themes")}
    assert shares == pytest.approx({(name, None): share for name, share in rose.items()} | gaps)
    assert "census less generated" in qf(both, "evaluate", "--uptake", "--versus", "generated")
    assert "Choose from census, generated" in refusal(both, "evaluate", "--uptake", "--versus", "theirs")


@pytest.mark.slow
def test_a_plugin_and_an_outside_forecast_of_attention_are_scored_compared_and_judged(both, tmp_path):
    plain, study = shutil.copytree(both, tmp_path / "plain"), Study(both)
    (both / "mine.py").write_text(PLUGIN)
    edit_settings(both, plugins={"models": {"trend": "mine:trend"}})
    # With hindsight, and for one of the two cutoffs that are counted.
    known = sql(both, f"{COUNTED} AND question_set = 'themes'").select("question_id", "rising")
    themes = study.forecast(f"{SECOND}/themes", outcome="attention")
    themes = themes.join(known, on="question_id", how="left", maintain_order="left")
    mostly_right = pl.col("rising").fill_null(False) ^ (pl.int_range(pl.len()) % 10 == 0)
    guesses = themes.select("question_id", "question", peek=0.1 + 0.8 * mostly_right)
    study.import_questions(guesses, name="themes", cutoff=SECOND, forecasts="peek", outcome="attention")
    (both / "claims.toml").write_text(CLAIM)
    study.register(both / "claims.toml")
    study.run()
    claimed = study.evaluate("themes", by="cohort").filter(metric="auc", model="trend", cohort=str(SECOND))
    assert study.findings().verdicts["value"].item() == pytest.approx(claimed["value"].item())

    gains = study.evaluate("themes", versus="growth").filter(metric="auc")
    assert {"trend", "outside:peek"} < set(gains["model"])
    assert set(study.evaluate(versus="outside:peek", by="cohort")["cohort"]) == {str(SECOND)}
    table = {line[0]: line for line in cells(qf(both, "evaluate", "--cohort", "themes", "--format", "latex"))}
    assert (table["outside:peek"][1], table["outside:peek"][-1]) == (str(len(known)), "dev")

    theirs = study.verdict(model="outside:peek", question_set="themes")
    shared = study.forecast(f"{SECOND}/themes", outcome="attention").join(known, on="question_id")
    assert theirs.figures.baseline_auc.value == pytest.approx(roc_auc_score(shared["rising"], shared["persistence"]))
    assert any("may flatter it" in caution for caution in theirs.cautions)
    judged = [verdict.model for verdict in study.findings().trust if verdict.outcome == "attention"]
    assert sorted(set(judged)) == ["growth", "outside:peek", "trend"]
    assert (
        "trust the model “trend”" in qf(both, "evaluate") and "the model “outside:peek”" in study.report().read_text()
    )

    compared = compare(both, plain).filter(
        pl.col("versus").is_null(), pl.col("metric").is_in(["auc", "auc_no_controls"])
    )
    studies = {model: list(rows["study"]) for (model,), rows in compared.group_by("model")}
    assert studies["growth"] == studies["v4"] == ["both", "plain"] and studies["trend"] == ["both"]
    printed = qf(".", "compare", both, plain, "--outcome", "attention")
    assert "AUC for attention" in printed and "trend" in printed and "v4" not in printed


def test_an_empty_table_says_so(tmp_path):
    scores(10).write_csv(tmp_path / "scores.csv")
    assert "nothing to score" in qf(".", "evaluate", tmp_path / "scores.csv", "--versus", "model")
