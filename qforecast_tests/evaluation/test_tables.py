"""`evaluate` and `compare`, for both outcomes and for other people's models."""

import re

import pytest

from qforecast_assets.reporting.intervals import with_interval
from qforecast_tests.evaluation.test_flattery import scores
from qforecast_tests.helpers import SECOND, qf, qf_rows, refusal, sql

COUNTED = f"""FROM attention JOIN questions USING (cutoff, question_set, question_id)
    WHERE cutoff = '{SECOND}' AND source <> 'control' AND rising IS NOT NULL"""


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
    [("uptake", "generated", "auc_no_controls", "Pooled AUC"), ("attention", "census", "auc", "AUC")],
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
    gap = rose["generated"] - rose["census"]
    assert shares == pytest.approx(
        {("census", None): rose["census"], ("generated", None): rose["generated"], ("generated", "census"): gap}
    )
    assert "census less generated" in qf(both, "evaluate", "--uptake", "--versus", "generated")
    assert "Choose from census, generated" in refusal(both, "evaluate", "--uptake", "--versus", "theirs")
