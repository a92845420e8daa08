"""A new forecast is sealed, or said to be due, when the corpus is a year past the last cutoff."""

import shutil
from datetime import date

import dagster as dg
import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.literature.papers.stage import HARVEST
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import forecast_when_ready
from qforecast_assets.planning.design import settle_design
from qforecast_assets.planning.keeping_up import due_forecast, keep_up
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import PUBLISHED_CUTOFFS
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    TESTS,
    add_papers,
    attempt,
    column,
    edit_settings,
    new_study,
    papers,
    qf,
    tick,
)

NEXT_YEAR = date(2012, 12, 31)


@pytest.fixture
def moved_on(template):
    """Its cutoffs were chosen from the papers up to SECOND, and it has those up to LAST."""

    def build(root):
        settle_design(StudyFolder(add_papers(new_study(root, [], "auto", models=["v4"]), papers(SECOND), SECOND)))
        add_papers(root, papers(), LAST)

    return template("moved_on", build)


def next_year():
    return papers(NEXT_YEAR).filter(pl.col("published") > LAST)


def kept_up(root):
    keep_up(StudyFolder(root))
    return StudyFolder(root).cutoffs[-1]


def due(root):
    return str(due_forecast(StudyFolder(root)) or "")


@pytest.mark.slow
def test_status_and_a_dry_run_foresee_the_cutoff_that_the_sensors_add(moved_on):
    before = (moved_on / "qforecast.toml").read_text()
    status = attempt(moved_on, "status")
    assert f"due at {LAST}" in status.stderr and str(LAST) in status.stdout
    assert f"Would run forecast for {LAST}." in attempt(moved_on, "run", "--dry-run").stderr
    assert (moved_on / "qforecast.toml").read_text() == before
    with open_instance(StudyFolder(moved_on)) as instance, dg.build_sensor_context(instance) as context:
        forecast_when_ready(context, StudyFolder(moved_on))
        tick(moved_on, instance)
        assert str(LAST) in instance.get_dynamic_partitions("cutoff")
    assert not due(moved_on)


@pytest.mark.parametrize("how", ["remove", "withdraw"])
def test_a_cutoff_that_the_user_takes_back_stays_away_and_the_next_comes_a_year_later(moved_on, how):
    listed = StudyFolder(moved_on).settings.cutoffs
    assert kept_up(moved_on) == LAST
    if how == "remove":
        edit_settings(moved_on, cutoffs=listed)
    else:
        qf(moved_on, "withdraw", "cutoff", LAST)
    assert kept_up(add_papers(moved_on, next_year(), date(2012, 12, 30))) == SECOND
    StudyFolder(moved_on).update_corpus_state(complete_through=NEXT_YEAR)
    assert kept_up(moved_on) == NEXT_YEAR


FREE = {"prices": {"m": {"input": 0, "output": 0}}}


@pytest.mark.parametrize(
    ("settings", "last", "said"),
    [
        ({"keep_up": False}, SECOND, ""),
        ({"cutoffs": [FIRST, SECOND]}, SECOND, "You chose"),
        ({"cutoffs": [FIRST, SECOND], "keep_up": True}, LAST, ""),
        ({"cutoffs": [SECOND, NEXT_YEAR], "keep_up": True}, NEXT_YEAR, ""),
        ({"plugins": {"judges": {"mine": "mine:judge"}}}, SECOND, "plug-ins"),
        *(
            ({role: "openai:m", "keep_up": True}, SECOND, "would pay for m")
            for role in ("judge", "generator", "embedder", "feature_coder")
        ),
        ({"judge": "openai:m", "llm": FREE}, LAST, ""),
        ({"judge": "openai:m", "question_sets": [], "attention": True}, LAST, ""),
    ],
)
def test_what_leaves_it_to_the_user(moved_on, settings, last, said):
    edit_settings(moved_on, **settings)
    assert kept_up(moved_on) == last
    assert said in due(moved_on) and bool(said) == ("--cutoff latest" in due(moved_on))


def test_it_waits_for_the_end_of_a_harvest_and_for_papers_that_are_missing(moved_on):
    StudyFolder(moved_on).update_corpus_state(source="arxiv", waits={HARVEST: "It has not come to its end."})
    assert not due(moved_on)
    StudyFolder(moved_on).update_corpus_state(waits={}, complete_through=date(2013, 12, 31))
    assert not due(moved_on)


def test_the_published_cutoffs_are_a_default(tmp_path):
    later = papers().tail(400).with_columns(pl.col("published").dt.offset_by("13y"))
    assert kept_up(add_papers(new_study(tmp_path, PUBLISHED_CUTOFFS), later, date(2024, 12, 31))) == date(2024, 12, 31)


@pytest.mark.parametrize(
    ("form", "cutoff"), [("%Y", date(2010, 12, 31)), ("%Y-%m", date(2011, 5, 31)), ("%F", date(2011, 6, 20))]
)
def test_a_new_cutoff_cuts_through_no_year_or_month_that_papers_are_dated_by(tmp_path, form, cutoff):
    dated = papers(cutoff).tail(700).with_columns(pl.col("published").dt.to_string(form))
    assert kept_up(add_papers(new_study(tmp_path, [SECOND], keep_up=True), dated, date(2011, 6, 20))) == cutoff


def test_a_released_study_with_chosen_cutoffs_only_says_so(tmp_path):
    shutil.unpack_archive(TESTS / "format_1.zip", tmp_path)
    assert not due(tmp_path)
    assert kept_up(add_papers(tmp_path, next_year(), NEXT_YEAR)) == LAST
    assert "run --cutoff latest" in attempt(tmp_path, "status").stderr


@pytest.mark.slow
def test_run_seals_the_new_forecast_also_after_the_user_asked_for_the_latest(tmp_path):
    root = new_study(tmp_path, [], "auto", horizon_years=5, question_sets=[], attention=True)
    early = date(2003, 12, 31)
    Study(root).ingest(papers(early), complete_through=early)
    qf(root, "run", "--until", "seal")
    qf(add_papers(root, papers(date(2004, 3, 1)), date(2004, 3, 1)), "run", "--until", "seal", "--cutoff", "latest")
    assert (
        f"Added the cutoff {FIRST}" in attempt(add_papers(root, papers(FIRST), FIRST), "run", "--until", "seal").stderr
    )
    assert column(root, "SELECT DISTINCT cutoff FROM seals ORDER BY 1") == [early, date(2004, 3, 1), FIRST]
    edit_settings(root, cutoffs=[FIRST])
    assert "run --cutoff latest" in attempt(add_papers(root, papers(SECOND), SECOND), "run", "--until", "seal").stderr
    assert StudyFolder(root).cutoffs[-1] == FIRST
