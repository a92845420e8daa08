"""A large study shows its latest cutoff before the backtests, and says how far the rest has come."""

import re
from datetime import date

import pytest

from qforecast_assets import Study
from qforecast_assets.planning.agenda import Step
from qforecast_assets.planning.progress import Progress
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention import first_look
from qforecast_tests.helpers import FIRST, LAST, SECOND, attempt, prediction_digests, qf, sql
from qforecast_tests.targets.test_attention import alone


def stop(day):
    raise KeyboardInterrupt


@pytest.mark.long
def test_it_comes_before_any_seal_and_stopping_there_changes_nothing(tmp_path, monkeypatch):
    plain = attempt(alone(tmp_path / "plain", [SECOND, LAST]), "run")
    assert "first look" not in plain.stderr

    monkeypatch.setattr(first_look, "FEWEST_PAPERS", 1_000)
    study = Study(root := alone(tmp_path / "large", [SECOND, LAST]))
    with pytest.raises(KeyboardInterrupt):
        study.run(first_look=stop)
    themes = study.themes()
    assert sql(root, "FROM seals").is_empty() and not themes["sealed"].any()
    assert set(themes["cutoff"]) == {LAST} and themes["probability"].std() > 0.01
    # No earlier cutoff was worked out for it.
    assert {path.stem[-10:] for path in root.glob("derived/attention-census-*.tar")} == {str(LAST)}
    qf(root, "brief", "--out", tmp_path / "brief.md")
    assert "not all sealed" in (tmp_path / "brief.md").read_text()

    remarks = attempt(root, "run").stderr
    assert remarks.index(f"groups raise at {LAST}") < remarks.index(f"{SECOND} attention forecast and sealed")
    assert re.findall(r"\(step (\d) of (\d)", remarks) == [("1", "3"), ("2", "3"), ("3", "3")]
    assert prediction_digests(root) == prediction_digests(tmp_path / "plain")
    assert set(study.themes()["question"]) == set(themes["question"]) and study.themes()["sealed"].all()


@pytest.mark.slow
def test_the_lists_stay_at_the_latest_cutoff_while_earlier_ones_are_sealed(tmp_path, monkeypatch):
    study = Study(root := alone(tmp_path, [FIRST]))
    study.run(until="seal")
    for day in (SECOND, LAST):
        StudyFolder(root).add_cutoff(day)
    assert set(study.themes()["cutoff"]) == {FIRST}
    monkeypatch.setattr(first_look, "FEWEST_PAPERS", 1_000)
    assert set(study.themes()["cutoff"]) == {LAST}


def test_the_time_left_goes_by_each_jobs_recent_steps():
    progress, forecast, label = Progress(), Step("forecast", date(2020, 1, 1)), Step("label", date(2020, 1, 1))
    progress.note(forecast, 600)
    assert progress.describe([label, forecast]) == "step 1 of 3"
    progress.note(label, 60)
    progress.note(forecast, 120)
    assert progress.describe([label, forecast, label]) == "step 3 of 6, about 4 min left"
