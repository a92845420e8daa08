"""The Python interface, and what the commands add to it."""

import re
import shutil

import polars as pl
import pytest

import qforecast_assets as qforecast
from qforecast_tests.helpers import FIRST, LAST, OFFLINE, SECOND, TESTS, edit_settings, papers, qf, refusal, spawn, sql
from qforecast_tests.simulation.literature import FIELD_FILE


@pytest.mark.slow
def test_a_whole_study_from_python(tmp_path, finished):
    study = qforecast.create_study(
        tmp_path / "from python",
        field=FIELD_FILE,
        cutoffs=[FIRST],
        horizon_years=3,
        embedder="lsa",
        models=["v4"],
        generator="template-v2",
        candidates="wording",
        attention=False,
        services=OFFLINE,
    )
    assert study.ingest(papers(), complete_through=LAST)["added", "complete_through"].row(0) == (len(papers()), LAST)
    assert study.cost(SECOND).is_empty() and study.settings["cutoffs"] == [FIRST]
    metrics = study.run(SECOND)
    assert set(metrics["model"]) == {"constant", "source_prior", "persistence", "v4"}
    assert study.status()["stage"].to_list() == ["labelled, no forecast", "labelled"]
    assert study.forecast()["v4"].is_sorted(descending=True) and "Verified 5 seals" in study.verify()[0]
    scores = study.forecast().join(study.query("SELECT question_id, addressed FROM labels"), on="question_id")
    ours, by_hand = study.evaluate(2008).filter(metric="auc"), qforecast.evaluate_scores(scores).filter(metric="auc")
    assert ours["value"].to_list() == pytest.approx(by_hand["value"].to_list())

    compared = qforecast.compare(study, finished).filter(model="v4", metric="auc_no_controls")
    assert compared["study"].to_list() == ["from python", "finished"] and compared["value"].n_unique() == 1
    printed = qf(".", "compare", study.path, finished)
    assert re.search(r"from python +finished", printed) and "v3_calibrated" in printed
    with pytest.raises(qforecast.QforecastError, match="two or more"):
        qforecast.compare(study, study.path)


@pytest.mark.slow
def test_broad_questions_gain_nothing_beyond_their_own_past(finished):
    study, hosts = qforecast.Study(finished), ["ember stars", "glass nebulae", "tide worlds", "echo sources"]
    frames = ["What about {}?", "And {}?", "Why {}?", "How about {}?", "Which {}?", "What of {}?"]
    broad = pl.DataFrame({"question": [frame.format(host) for frame in frames for host in hosts]})
    study.import_questions(broad, name="broad", cutoff=SECOND)
    study.run()
    sets = study.uptake().filter(pl.col("source").is_null(), question_set="broad")
    own, gap = (
        sets.filter(pl.col("versus").is_null()).row(0, named=True),
        sets.filter(versus="generated").row(0, named=True),
    )
    expected = study.query(
        "SELECT avg(probability) FROM predictions WHERE question_set = 'broad' AND model = 'persistence'"
    ).item()
    assert own["value"] == 1 and own["beyond_past"] == pytest.approx(1 - expected)
    assert gap["low"] > 0 and gap["beyond_low"] < 0 < gap["beyond_high"]


@pytest.mark.parametrize(
    "name", ["KeyboardInterrupt.csv", "Query interrupted.csv", "disk is full.csv", "No space left.csv"]
)
def test_errors_are_told_apart_by_type_and_not_by_their_words(ingested, name):
    assert "There is no file" in refusal(ingested, "ingest", ingested / name)


@pytest.mark.slow
def test_a_new_part_is_one_new_file(finished, tmp_path):
    """In a copy of the package, on a study that is already sealed and has scratch files from other code."""
    package = shutil.copytree(TESTS.parent / "qforecast_assets", tmp_path / "qforecast_assets")
    (package / "targets/uptake/features/letters.py").write_text(
        "from qforecast_assets.forecasting.features.feature import Feature\n"
        "FEATURE = Feature(['letters'], lambda asked: asked.questions['question'].str.len_chars().to_frame('letters'))"
    )
    (package / "targets/uptake/models/long.py").write_text(
        "from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel\n"
        "from qforecast_assets.targets.uptake.fitting.recipes import Logistic\n"
        "MODEL = LinearModel(Logistic(('letters',), source=False))"
    )
    edit_settings(finished, models=["long"])
    for command in (["run"], ["score", "Why do ember stars flicker?", "--model", "long"], ["verify"]):
        process = spawn(finished, *command, cwd=tmp_path)
        output = process.communicate()[0]
        assert process.returncode == 0, output
    rows = sql(
        finished,
        f"FROM predictions JOIN questions USING (cutoff, question_id) WHERE model = 'long' AND cutoff = '{LAST}'",
    )
    assert abs(rows.select(pl.corr("probability", pl.col("question").str.len_chars(), method="spearman")).item()) > 0.99
