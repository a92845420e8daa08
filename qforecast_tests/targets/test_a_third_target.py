"""A new target is one new folder. Here the toy in `mentions` is put into a copy of the package."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, SECOND, TESTS, add_papers, edit_settings, new_study, papers, spawn

pytestmark = pytest.mark.slow
FIRST_COUNT, SECOND_COUNT = "mentions/three-v1/3y", "mentions/five-v2/3y"
PLUGINS = """
from sklearn.linear_model import LogisticRegression

mine = LogisticRegression()
letters = lambda questions, papers: questions["question"].str.len_chars()
"""


@pytest.fixture
def toy(tmp_path):
    package = shutil.copytree(TESTS.parent / "qforecast_assets", tmp_path / "qforecast_assets")
    return shutil.copytree(TESTS / "targets" / "mentions", package / "targets" / "mentions")


@pytest.fixture
def root(tmp_path):
    return add_papers(new_study(tmp_path / "study", [SECOND, LAST], models=["v4"]), papers(), LAST)


def command(root, *arguments):
    process = spawn(root, *arguments, cwd=root.parent, stderr=(root.parent / "errors").open("w"))
    output = process.communicate()[0]
    assert process.returncode == 0, output + (root.parent / "errors").read_text()
    return output


def query(root, statement):
    return pl.DataFrame(json.loads(command(root, "sql", statement, "--format", "json")), infer_schema_length=None)


@pytest.mark.long
def test_it_is_forecast_sealed_labelled_and_scored_by_run(toy, root):
    (root / "own.py").write_text(PLUGINS)
    edit_settings(root, plugins={"models": {"mine": "own:mine"}, "features": {"letters": "own:letters"}})
    command(root, "run")
    ledger = StudyFolder(root).ledger
    seals = ledger.seals(target="mentions")
    assert [(seal.cutoff, seal.model) for seal in seals] == [
        (cutoff, model) for cutoff in (SECOND, LAST) for model in ("coin", "habit", "mine")
    ]
    assert seals[-1].plugins["models.mine"].inputs == ["known", "letters"]
    assert [cohort.cutoff for cohort, name in ledger.labellings() if name == FIRST_COUNT] == [SECOND]
    scored = query(root, f"FROM metrics WHERE instrument = '{FIRST_COUNT}' AND metric = 'auc' AND versus IS NULL")
    auc = dict(scored.filter(pl.col("cutoff").is_null())["model", "value"].rows())
    assert auc["coin"] == 0.5 and auc["habit"] > 0.8 and "mine" in auc
    assert f"{FIRST_COUNT} (" in command(root, "status") and "habit" in command(root, "evaluate")
    subject, page = "the model “habit” on which questions will be mentioned", Path(command(root, "report").strip())
    assert f"How far to trust {subject}" in command(root, "run")
    assert subject in page.read_text() and "The evidence on mentions" in page.read_text()
    assert "Verified" in command(root, "verify")
    command(root, "export", root.parent / "bundle")
    assert "mentioned_habit" in (root.parent / "bundle" / "forecast.csv").read_text()


@pytest.mark.long
def test_a_new_measure_is_sealed_too_and_the_old_one_is_still_counted(toy, root):
    command(root, "run", "--until", "seal")
    second = 'label=partial(count_titles, many=5), measure="five-v2", superseded={"three-v1": count_titles}'
    source = (toy / "target.py").read_text()
    (toy / "target.py").write_text(source.replace('label=count_titles, measure="three-v1"', second))
    command(root, "run")
    assert {seal.trained_on for seal in StudyFolder(root).ledger.seals(target="mentions")} == {
        FIRST_COUNT,
        SECOND_COUNT,
    }
    counted = dict(query(root, "SELECT instrument, count_if(addressed)::INT FROM labels GROUP BY 1").rows())
    assert counted[FIRST_COUNT] > counted[SECOND_COUNT] > 0
