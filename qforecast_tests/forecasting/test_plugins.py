"""A study's own models, features, questions and judges."""

import ast
import os
import subprocess
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

from qforecast_assets import PluginError, Study
from qforecast_assets.common.canonical import sha256
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.plugins.source import statements_behind
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    LOCAL,
    SECOND,
    TESTS,
    add_papers,
    edit_settings,
    new_study,
    papers,
    prediction_digests,
    qf,
    refusal,
    sql,
    tamper,
)
from qforecast_tests.simulation.literature import FIELD_FILE

MODULE = """
from pathlib import Path

import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from qforecast_assets import Classifier

Path(__file__).with_name("ran").touch()
TREES = 20
forest = RandomForestClassifier(TREES)
counts = make_column_transformer((CountVectorizer(), "question"))
words = Classifier(make_pipeline(counts, LogisticRegression()), ["question"])


def newest(questions, papers):
    assert papers.columns == ["paper_id", "title", "abstract", "authors", "published"]
    return [papers["published"].max().toordinal() + len(papers) / 1e4] * len(questions)


def same_title(pairs):
    return pairs["similarity"] > 0.4
"""
FOREST, NEWEST = {"models": {"forest": "mine:forest"}}, {"features": {"newest": "mine:newest"}}


def plug(root, plugins, module=MODULE):
    (root / "mine.py").write_text(module)
    edit_settings(root, plugins=plugins)
    return root


@pytest.mark.long
def test_the_example_backtests_three_plugins_and_later_papers_do_not_reach_them(tmp_path):
    example = TESTS.parent / "examples" / "own_forecaster.py"
    assert len(example.read_text().splitlines()) < 40

    def run(name, corpus):
        corpus.write_parquet(tmp_path / f"{name}.parquet")
        arguments = [example, tmp_path / f"{name}.parquet", FIELD_FILE, tmp_path / name, FIRST, cutoff]
        environment = os.environ | {"QFORECAST_CACHE": str(tmp_path / f"{name} cache")}
        return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment)

    # The day to which the shorter corpus is found to be complete.
    cutoff = papers(date(2009, 6, 30))["published"].max()
    whole, cut = run("whole", papers(date(2013, 6, 30))), run("cut", papers(cutoff))
    assert whole.returncode == 0 and "titles" in whole.stdout and "fresh" in whole.stdout, whole.stderr
    assert "'retrieval' does not name one instrument" in cut.stderr
    digests = prediction_digests(tmp_path / "whole")
    forests = [part for part in digests if part.endswith(",forest")]
    assert [sum(f",{kind}%2F" in part for part in forests) for kind in ("retrieval", "attention")] == [2, 8]
    assert digests == prediction_digests(tmp_path / "cut")


@pytest.mark.slow
def test_a_feature_and_a_model_join_a_sealed_study(finished):
    ledger, sizes = (
        (finished / "ledger.jsonl").read_bytes(),
        dict(sql(finished, "SELECT cutoff, count(*) FROM corpus WHERE subfield = 'ember_stars' GROUP BY 1").rows()),
    )
    # A late arrival in every past window, too small to outdate a label.
    add_papers(
        finished,
        papers(FIRST).filter(pl.col("title").str.contains("ember")).tail(1).with_columns(id=pl.lit("late")),
        LAST,
    )
    qf(plug(finished, NEWEST), "run")
    assert (finished / "ledger.jsonl").read_bytes() == ledger
    seen = sql(finished, "SELECT DISTINCT cutoff, value FROM added_features WHERE question_id LIKE 'ember%'").rows()
    assert len(seen) == 3
    assert all(value // 1 <= cutoff.toordinal() and round(value % 1 * 1e4) == sizes[cutoff] for cutoff, value in seen)

    assert "forest" in qf(plug(finished, FOREST), "run")
    seal = next(seal for seal in StudyFolder(finished).ledger.seals(Cohort(SECOND)) if seal.model == "forest")
    assert seal.standing == "dev" and seal.plugins["models.forest"].files == {"mine.py": sha256(MODULE.encode())}
    assert f"added_features/{FIRST},generated,newest" in seal.digests and "features.newest" in seal.plugins

    # The same forest, fitted by hand on what the docs say that it is given.
    inputs = [name for name in seal.plugins["models.forest"].inputs if name != "source"]
    table = sql(
        finished,
        """FROM features JOIN questions USING (cutoff, question_id) JOIN labels USING (cutoff, question_id)
        JOIN (SELECT cutoff, question_id, value AS newest FROM added_features) USING (cutoff, question_id)
        ORDER BY question_id""",
    )
    design = table.select(pl.col(inputs).fill_null(0), *table["source"].to_dummies())
    training, scored = table["cutoff"] == FIRST, table["cutoff"] == SECOND
    forest = RandomForestClassifier(20, random_state=0).fit(
        design.filter(training), table["addressed"].filter(training)
    )
    sealed = Study(finished).forecast(SECOND).sort("question_id")
    np.testing.assert_allclose(sealed["forest"], forest.predict_proba(design.filter(scored))[:, 1], atol=1e-6)
    asked = sealed["question_id", "question", "subfield", "source"]
    assert Study(finished).score(asked, as_of=SECOND, model="forest")["probability"].is_between(0, 1).all()

    tamper(finished, f"added_features/{FIRST}*", value=pl.lit(0.0))
    assert "Table added_features does not match" in refusal(finished, "verify")


@pytest.mark.slow
def test_looking_at_a_study_never_runs_its_code(finished, tmp_path):
    qf(plug(finished, FOREST | NEWEST), "run")
    qf(finished, "export", tmp_path / "bundle")
    (finished / "ran").unlink()
    other = plug(new_study(tmp_path / "other"), FOREST | NEWEST | {"judges": {"mine": "mine:same_title"}})
    qf(other, "import", tmp_path / "bundle")
    for root in (finished, other):
        for command in (["verify"], ["status"], ["sql", "FROM predictions"]):
            qf(root, *command)
        assert not (root / "ran").exists()
    assert "forest" in qf(finished, "evaluate") and not (finished / "ran").exists()


@pytest.mark.slow
def test_a_sealed_plugin_never_changes_under_its_name_but_its_file_may_grow(finished):
    qf(plug(finished, FOREST), "run")
    plug(finished, {}, MODULE.replace("TREES = 20", "TREES = 30"))
    assert "models.forest" in (said := refusal(finished, "run", "--cutoff", "2010-12-31")) and "has changed" in said
    both = {"models": FOREST["models"] | {"words": "mine:words"}}
    qf(plug(finished, both | NEWEST, MODULE + "\n# Another.\nother = RandomForestClassifier()\n"), "run")
    seals = [seal for seal in StudyFolder(finished).ledger.seals() if seal.cutoff.year == 2010]
    inputs = {seal.model: seal.plugins[f"models.{seal.model}"].inputs for seal in seals if seal.plugins}
    assert inputs["words"] == ["question"] and "newest" not in inputs["forest"]


@pytest.mark.parametrize(
    "change",
    ["forest.max_depth = 1", "f = forest\nf.max_depth = 1", "def tune():\n    forest.set_params(max_depth=1)\ntune()"],
)
def test_a_change_made_further_down_is_part_of_the_definition(change):
    source = "from sklearn.ensemble import RandomForestClassifier\nforest = RandomForestClassifier()\n"
    assert len(statements_behind(f"{source}other = 1".encode(), "forest")) == 2
    assert "max_depth" in " ".join(map(ast.unparse, statements_behind((source + change).encode(), "forest")))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "code", "cause"),
    [
        ("models", "def (", "SyntaxError"),
        ("models", "raise SystemExit(3)", "at line 1"),
        ("models", "from sklearn.svm import LinearSVC\nbad = LinearSVC()", "predict_proba"),
        ("models", "from sklearn.tree import DecisionTreeClassifier as T\nbad = T(max_depth=-1)", "max_depth"),
        ("features", "def bad(questions, papers):\n    return [1]", "1 values for"),
        ("questions", "def bad(papers):\n    return 1 / 0", "at line 2 (ZeroDivisionError"),
        ("questions", "bad = lambda papers: papers.select(question='title', paper_id='authors')", "not among"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_a_failing_plugin_is_named_and_damages_nothing(finished, kind, code, cause):
    ledger = (finished / "ledger.jsonl").read_bytes()
    edit_settings(finished, cutoffs=[SECOND])
    with pytest.raises(PluginError, match=f"{kind}.bad") as raised:
        Study(plug(finished, {kind: {"bad": "mine:bad"}}, code)).run()
    assert cause in str(raised.value)
    assert (finished / "ledger.jsonl").read_bytes() == ledger and Study(finished).verify()


@pytest.mark.slow
def test_a_judge_of_ones_own_is_an_instrument(finished):
    edit_settings(plug(finished, {"judges": {"mine": "mine:same_title"}}), judge="mine", train_on=LOCAL)
    qf(finished, "run")
    judged = """SELECT addressed, max(similarity) > 0.4 AS expected
        FROM labels JOIN candidates USING (cutoff, question_id, instrument)
        WHERE instrument = 'retrieval/mine/3y' GROUP BY question_id, addressed"""
    rows = sql(finished, judged)
    assert rows["addressed"].n_unique() == 2 and (rows["addressed"] == rows["expected"]).all()
    assert "judges.mine" in StudyFolder(finished).ledger.plugins()


@pytest.mark.slow
def test_a_name_that_is_taken_or_a_module_that_is_missing_is_refused(ingested):
    assert "is not found" in refusal(plug(ingested, {"models": {"forest": "absent:forest"}}), "run")
    assert "models.v4 has a name that is taken" in refusal(plug(ingested, {"models": {"v4": "mine:forest"}}), "status")
