"""Other people's models, features and probabilities, scored on attention."""

import os
import shutil
import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from qforecast_assets import PluginError, QforecastError, Study
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    LAST,
    SECOND,
    TESTS,
    add_papers,
    column,
    edit_settings,
    new_study,
    papers,
    prediction_digests,
    qf,
    refusal,
    sql,
    tamper,
)
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers

MODULE = """
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from qforecast_assets import Classifier

Path(__file__).with_name("ran").touch()
bare = DecisionTreeClassifier(max_depth=3)
trend = Classifier(LogisticRegression(), ["year_trend"])
covered = Classifier(LogisticRegression(), ["coverage", "source"])
dated = Classifier(LogisticRegression(), ["newest"])
mixed = Classifier(LogisticRegression(), ["coverage", "year_trend"])
peeking = Classifier(LogisticRegression(), ["ratio"])


def newest(questions, papers):
    assert papers.columns == ["paper_id", "title", "abstract", "authors", "published"]
    assert questions.columns == ["question_id", "question", "subfield", "source"]
    return [papers["published"].max().year + papers["abstract"].is_not_null().mean() / 2] * len(questions)
"""


def plug(root, *models):
    (root / "mine.py").write_text(MODULE)
    edit_settings(
        root, plugins={"models": {name: f"mine:{name}" for name in models}, "features": {"newest": "mine:newest"}}
    )
    return root


def sealed(root, target):
    return {seal.model: seal for seal in StudyFolder(root).ledger.seals(target=target) if seal.model}


def large_topics(last=LAST):
    """A small topic is past its peak by the time that enough papers raise it, so none of a census would rise."""
    return simulate_papers(5000, last=date(2015, 12, 31), topic_size=60).filter(pl.col("published") <= last)


@pytest.fixture
def contest(template):
    """The census is sealed at one cutoff, and its window has closed uncounted."""

    def build(root):
        add_papers(new_study(root, [SECOND], attention=True, question_sets=[]), large_topics(), LAST)
        qf(root, "run", "--until", "seal")

    return template("contest", build)


def census(root):
    return Study(root).questions(cutoff=SECOND)


def auc_of(root, model, question_set="census"):
    rows = Study(root).evaluate(instrument="attention")
    return rows.filter(model=model, metric="auc", question_set=question_set).row(0, named=True)


def test_a_model_joins_a_sealed_cutoff_with_a_feature_of_each_questions_own_past(contest):
    before = StudyFolder(contest).ledger.frozen_parts()
    qf(plug(contest, "trend", "dated"), "run")
    assert before.items() < StudyFolder(contest).ledger.frozen_parts().items()
    seals = sealed(contest, "attention")
    assert set(seals["dated"].plugins) == {"models.dated", "features.newest"}
    assert seals["trend"].past_papers == seals["growth"].past_papers
    seen = sql(contest, "SELECT DISTINCT year(coalesce(train_cutoff, cutoff)), value FROM model_inputs").rows()
    assert len(seen) > 2 and all(value == year + 0.5 for year, value in seen)
    assert (found := auc_of(contest, "trend"))["value"] > 0.6 and found["standing"] == "fresh"
    tamper(contest, "model_inputs/*", value=1.0)
    assert "Table model_inputs does not match" in refusal(contest, "verify")


def test_score_gives_what_a_plug_in_sealed_for_attention(contest):
    study = Study(plug(contest, "trend", "dated"))
    study.run(until="seal")
    for model in ("trend", "dated"):
        joined = "predictions JOIN questions USING (cutoff, question_set, question_id)"
        rows = sql(
            contest, f"SELECT question, probability FROM {joined} WHERE model = '{model}' AND question_set = 'census'"
        )
        scores = study.score(rows["question"].to_list(), as_of=SECOND, model=model)
        assert len(rows) and scores["rising_probability"].to_list() == rows["probability"].to_list()
    assert "likely to rise by dated" in qf(contest, "score", rows["question"][0], "--as-of", SECOND, "--model", "dated")


@pytest.mark.long
def test_a_model_is_sealed_for_every_target_whose_columns_it_can_read(finished):
    edit_settings(finished, attention=True)
    qf(plug(finished, "bare", "trend", "covered", "dated"), "run")
    uptake, attention = sealed(finished, "uptake"), sealed(finished, "attention")
    own = {"bare", "trend", "covered", "dated"}
    assert own & set(uptake) == own - {"trend"} and own & set(attention) == own - {"covered"}
    assert {"coverage", "newest", "source"} < set(uptake["bare"].plugins["models.bare"].inputs)
    columns = set(attention["bare"].plugins["models.bare"].inputs)
    assert {"year_trend", "newest"} < columns and not columns & {"coverage", "source", "ratio", "rising"}
    (finished / "ran").unlink()
    assert "will" not in qf(finished, "status") and not (finished / "ran").exists()
    head = StudyFolder(finished).ledger.head
    shutil.rmtree(finished / "derived")
    qf(finished, "run")
    assert StudyFolder(finished).ledger.head == head and "will" not in qf(finished, "status")


@pytest.mark.parametrize(
    ("model", "missing"), [("mixed", "coverage for attention"), ("peeking", "ratio for attention")]
)
def test_a_model_that_no_target_can_feed_is_refused(contest, model, missing):
    with pytest.raises(PluginError, match=missing):
        Study(plug(contest, model)).run()


@pytest.mark.long
def test_a_model_joins_the_cutoffs_that_the_last_release_sealed(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_attention.zip", tmp_path)
    root = next(tmp_path.rglob("qforecast.toml")).parent
    before = StudyFolder(root).ledger.frozen_parts()
    with_growth = {seal.cohort for seal in StudyFolder(root).ledger.all_seals() if seal.model == "growth"}
    with_growth |= {Cohort(cohort.cutoff, "themes") for cohort in with_growth}
    qf(plug(root, "trend", "dated"), "run", "--until", "seal")
    ledger = StudyFolder(root).ledger
    assert before.items() < ledger.frozen_parts().items() and "Verified" in qf(root, "verify")
    for model in ("trend", "dated"):
        assert {seal.cohort for seal in ledger.seals(target="attention") if seal.model == model} == with_growth != set()
    qf(root, "run")
    assert auc_of(root, "trend")["standing"].startswith("dev")


@pytest.mark.slow
def test_with_nothing_to_train_on_ours_are_sealed_and_a_plug_in_is_left_out(tmp_path):
    root = add_papers(new_study(tmp_path, [date(2003, 12, 31)], attention=True, question_sets=[]), papers(), LAST)
    qf(plug(root, "trend"), "run")
    assert set(sealed(root, "attention")) == {"date_blind", "persistence", "growth"}
    assert sql(root, "FROM training_sets").is_empty() and len(sql(root, "FROM attention"))
    assert "will" not in qf(root, "status")


@pytest.mark.long
def test_the_example_backtests_a_model_and_later_papers_do_not_reach_it(tmp_path):
    example = TESTS.parent / "examples" / "own_attention_model.py"
    assert len(example.read_text().splitlines()) <= 42
    cutoff = papers(date(2009, 6, 30))["published"].max()

    def run(name, corpus):
        corpus.write_parquet(tmp_path / f"{name}.parquet")
        arguments = [example, tmp_path / f"{name}.parquet", FIELD_FILE, tmp_path / name, cutoff]
        return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, env=os.environ)

    whole, _ = run("whole", large_topics(date(2013, 6, 30))), run("cut", large_topics(cutoff))
    assert whole.returncode == 0 and "less that of growth" in whole.stdout, whole.stderr
    assert float(whole.stdout.split()[1]) > 0.6
    digests = prediction_digests(tmp_path / "whole")
    assert sum(part.endswith(",mine") for part in digests) == 2 and digests == prediction_digests(tmp_path / "cut")


def test_outside_probabilities_on_the_census_are_scored_on_attention(contest):
    ours = census(contest).drop_nulls("probability")
    ours.select("question_id", same="probability", opposite=1 - pl.col("probability")).write_csv(contest / "p.csv")
    command = "import", contest / "p.csv", "--name", "census", "--cutoff", SECOND
    assert "--outcome attention" in refusal(contest, *command)
    assert "--outcome attention" in refusal(contest, *command, "--outcome", "uptake")
    assert "as fresh, of whether a question will rise" in qf(contest, *command, "--outcome", "attention")
    assert "nothing new" in qf(contest, *command, "--outcome", "attention")
    qf(contest, "run")
    growth = auc_of(contest, "growth")["value"]
    assert auc_of(contest, "outside:same")["value"] == pytest.approx(growth)
    assert auc_of(contest, "outside:opposite")["value"] == pytest.approx(1 - growth)
    assert sql(contest, "FROM labels").is_empty() and census(contest)["probability"].count() == len(ours)

    by_text = ours.select(pl.col("question").str.to_uppercase(), p_late="probability")
    done = Study(contest).import_questions(by_text, name="census", cutoff=SECOND, outcome="attention")
    assert "p_late as dev" in done.item()
    qf(contest, "withdraw", "forecast", "opposite")
    qf(contest, "export", contest.parent / "bundle")
    header = (contest.parent / "bundle" / "forecast.csv").read_text().partition("\n")[0]
    assert "rising_outside:same" in header and "opposite" not in header and "Verified" in qf(contest, "verify")


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda rows: rows.slice(1), {}, "has no row for census-"),
        (lambda rows: pl.concat([rows, rows.head(1)]), {}, "An earlier row has the same id"),
        (lambda rows: rows.with_columns(pl.col("question_id") + "x"), {}, "has no such question"),
        (lambda rows: rows.with_columns(pl.col("question").reverse()), {}, "another text under this id"),
        (lambda rows: rows.with_columns(pl.col("p").shift()), {}, "needs a probability for every question"),
        (lambda rows: rows.with_columns(pl.col("p") * 100), {}, "between 0 and 1"),
        (lambda rows: rows.with_columns(addressed=True), {}, "takes only probabilities"),
        (lambda rows: rows.drop("p"), {}, "takes only probabilities"),
        (lambda rows: rows, {"cutoff": None}, "pass --cutoff"),
        (lambda rows: rows, {"cutoff": LAST}, "--until seal"),
        (lambda rows: rows, {"outcome": "fame"}, "Choose from attention, uptake"),
        (lambda rows: rows, {"name": "copied", "outcome": None}, "Say which with --outcome"),
        (lambda rows: rows.with_columns(addressed=True), {"name": "new", "instrument": "me"}, "is counted here"),
    ],
)
def test_a_faulty_entry_is_refused_whole(contest, change, options, cause):
    rows = census(contest).drop_nulls("probability").select("question_id", "question", p="probability")
    head, stored = StudyFolder(contest).ledger.head, sorted((contest / "data").rglob("*.parquet"))
    with pytest.raises(QforecastError, match=cause):
        Study(contest).import_questions(
            change(rows), **{"name": "census", "cutoff": SECOND, "outcome": "attention"} | options
        )
    assert (head, stored) == (StudyFolder(contest).ledger.head, sorted((contest / "data").rglob("*.parquet")))


def test_an_imported_set_brings_forecasts_of_either_outcome(contest):
    titles = papers(SECOND).unique("topic", keep="last", maintain_order=True).tail(40)["title"]
    scores = Study(contest).score([f"What explains {title}?" for title in titles], as_of=SECOND)
    # `score` counts a problem of the census by that problem's query, and an import counts it by its own words.
    scores = scores.filter(pl.col("problem_match").ne_missing("same"))
    rows = scores.drop_nulls("rising_probability").select("question", "rising_probability", probability=0.5)
    study, options = Study(contest), {"name": "mine", "cutoff": SECOND}
    with pytest.raises(QforecastError, match="Say which with --outcome attention or --outcome uptake"):
        study.import_questions(rows, **options)
    study.import_questions(rows, outcome="attention", **options)
    assert "mine has no attention forecast" in refusal(contest, "questions", "--set", "mine")
    qf(contest, "report")
    study.import_questions(rows, outcome="uptake", **options)
    outside = "SELECT trained_on || ' ' || model FROM seals WHERE model LIKE 'outside:%' ORDER BY 1"
    assert column(contest, outside) == ["attention/outside outside:rising_probability", "outside outside:probability"]
    study.run()
    theirs, ours = (auc_of(contest, model, "mine") for model in ("outside:rising_probability", "growth"))
    assert theirs["value"] == pytest.approx(ours["value"]) and theirs["standing"] == "fresh"
    assert set(study.evaluate(instrument="retrieval")["model"]) == {"outside:probability"}


def test_a_study_without_attention_takes_no_forecast_of_it(ingested):
    with pytest.raises(QforecastError, match="attention = true"):
        rows = pl.DataFrame({"question": ["Why do ember stars flicker?"], "p": [0.5]})
        Study(ingested).import_questions(rows, name="mine", cutoff=SECOND, outcome="attention")
