import csv
import io
from datetime import date

import polars as pl
import pytest

from qforecast_assets import QforecastError, score
from qforecast_assets.forecasting.predictions.model import MODELS
from qforecast_tests.helpers import (
    LAST,
    SECOND,
    add_papers,
    edit_settings,
    labelled_questions,
    papers,
    qf,
    refusal,
    sql,
)


def sealed_questions(root, model):
    query = (
        f"FROM questions JOIN predictions USING (cutoff, question_id) WHERE cutoff = '{SECOND}' AND model = '{model}'"
    )
    return sql(root, f"SELECT question_id, subfield, source, question, probability {query} ORDER BY 1")


@pytest.mark.parametrize("model", ["v3", "v4"])
def test_score_gives_what_the_pipeline_sealed_whatever_else_is_in_the_batch(finished, model):
    sealed = sealed_questions(finished, model)
    for rows in (sealed, sealed[7]):
        assert score(rows, finished, as_of=SECOND, model=model)["probability"].equals(rows["probability"])


def test_a_question_with_no_known_source_gets_a_model_without_one(finished):
    text = sealed_questions(finished, "v4")["question"][0]
    by_source = {
        source: score(text, finished, model="source_prior", source=source) for source in (None, "novel", "control")
    }
    overall = score(text, finished, model="constant")["probability"].item()
    assert by_source[None]["probability"].item() == by_source["novel"]["probability"].item() == overall
    assert by_source["control"]["probability"].item() < overall
    assert "Questions from control are taken up less often" in by_source["control"]["reasons"].item()[0]


def test_every_model_scores_and_explains(finished):
    for model in MODELS.names:
        row = score("Why do ember stars flicker?", finished, model=model).row(0, named=True)
        assert 0 < row["probability"] < 1
        assert row["reasons"] and row["subfield"] == "ember_stars" and row["as_of"] == LAST


def test_a_stale_corpus_is_refused_or_declared_and_rule_2_holds(ingested):
    labelled_questions([date(2004, 12, 31), date(2008, 12, 31), date(2012, 12, 31)]).write_csv(ingested / "panel.csv")
    qf(ingested, "import", ingested / "panel.csv", "--instrument", "panel")
    edit_settings(ingested, train_on="panel")
    assert "--allow-stale" in refusal(ingested, "score", "Why do ember stars flicker?", "--as-of", "2013-12-31")
    printed = qf(ingested, "score", "Why do ember stars flicker?", "--as-of", "2013-12-31", "--allow-stale")
    assert "labels of 2004-12-31, 2008-12-31.\n" in printed
    assert f"The corpus is stale: it ends on {LAST}" in printed
    with pytest.raises(QforecastError, match="Only 0 panel labels had closed"):
        score("Why do ember stars flicker?", ingested, as_of="2009-12-30")


def test_later_papers_do_not_move_a_score(finished):
    questions = sealed_questions(finished, "v4").drop("subfield")
    before = score(questions, finished, as_of=SECOND)
    add_papers(finished, papers(date(2015, 12, 31)), None)
    assert score(questions, finished, as_of=SECOND).equals(before)


def test_surroundings_and_the_flag(finished):
    recent = papers().filter(pl.col("published").min().over("topic") > SECOND).sort(pl.len().over("topic"))[-1]
    on_topic, odd = score(
        [recent["abstract"].item().split(".")[1], "Which sourdough recipe rises fastest?"], finished
    ).to_dicts()
    assert recent["topic"].item() in on_topic["nearest_papers"][0]["title"]
    assert on_topic["trend"].startswith("rising")
    assert odd["unusual"] and not odd["nearest_papers"]


def test_the_csv_is_flat_and_safe_and_a_missing_file_is_not_a_question(finished):
    (finished / "asked.csv").write_text('question_id,question\n=A1,"=HYPERLINK(""x"") why ember stars?"\n')
    (row,) = csv.DictReader(io.StringIO(qf(finished, "score", finished / "asked.csv", "--format", "csv")))
    assert (row["question_id"], row["question"][:3]) == ("'=A1", "'=H")
    assert 0 < float(row["probability"]) < 1
    assert "There is no file" in refusal(finished, "score", "absent.csv")
