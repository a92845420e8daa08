"""The demo, in a new folder and in one that is taken."""

import re
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.cli.demo import program
from qforecast_assets.planning.demo import prepare_demo
from qforecast_tests.helpers import new_study, papers, qf, refusal


@pytest.mark.long
def test_the_demo_finds_what_was_simulated_and_its_advice_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed, study = qf(".", "demo", "my demo"), Study("my demo")
    assert printed.count("How far to trust") == 3 and "simulated" in printed
    assert all(study.verdict(outcome).figures.auc.low > 0.5 for outcome in ("attention", "uptake"))

    # The simulation's own record of each paper's subject, which the product never sees.
    truth = pl.read_parquet("my demo/simulated_papers.parquet")
    subject_of = dict(truth["id", "topic"].rows())
    for problem in study.questions().head(10).to_dicts():
        (subject,) = {subject_of[paper["paper_id"]] for paper in problem["evidence"]}
        assert subject in problem["question"] and problem["groups"] >= 10
    years = truth.group_by(question="topic").agg(year=pl.col("published").dt.year().mean())
    mean_year = dict(study.themes().join(years, on="question").group_by("direction").agg(pl.mean("year")).rows())
    assert mean_year["emerging"] > mean_year["steady"] > mean_year["fading"]

    advice = [shlex.split(line) for line in re.findall(r"^  \S*qforecast -C (.+?)  ", printed, re.MULTILINE)]
    assert len(advice) > 5
    for folder, *command in advice:
        if command != ["ui"]:
            qf(folder, *command)
    assert "simulated" in Path("my demo/report.html").read_text() and Path("brief.docx").exists()


def test_an_earlier_demo_keeps_its_papers(tmp_path):
    stored = new_study(tmp_path) / "simulated_papers.parquet"
    papers().write_parquet(stored)
    assert pl.read_parquet(prepare_demo(tmp_path)).equals(papers())


def test_the_demos_papers_join_no_other_study(tmp_path):
    assert "other simulated papers" in refusal(".", "demo", new_study(tmp_path / "simulated"))
    assert "a real study" in refusal(".", "demo", new_study(tmp_path / "real", field="hep-th"))
    assert not list(tmp_path.rglob("simulated_papers.parquet"))


def test_a_demo_that_lost_its_file_of_papers_gets_it_again(tmp_path):
    stored = prepare_demo(tmp_path)
    before = pl.read_parquet(stored)
    stored.unlink()
    assert pl.read_parquet(prepare_demo(tmp_path)).equals(before)


def test_advice_names_a_program_that_is_not_on_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "executable", str(tmp_path / ".venv/bin/python"))
    assert program() == ".venv/bin/qforecast"
