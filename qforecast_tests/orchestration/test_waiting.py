"""While arXiv throttles, what does not need it goes on, and the rest is resumed."""

from datetime import date, timedelta

import dagster as dg
import polars as pl
import pytest

from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, LAST, attempt, column, papers, serving, wait_until
from qforecast_tests.literature.test_arxiv import TODAY, study_of
from qforecast_tests.standins.arxiv import THROTTLED, Arxiv, as_records

EARLY = date(2004, 12, 31)
SEALED = "SELECT DISTINCT cutoff FROM seals ORDER BY 1"


@pytest.fixture
def arxiv():
    """One paper is revised across FIRST, and the snapshot ends before LAST."""
    records = as_records(papers().with_columns(categories=pl.lit("astro-ph")))
    paper = records.filter(pl.col("published").dt.year() == FIRST.year)["id"][0]
    revised = pl.when(id=paper).then(pl.concat_list("published", pl.lit(date(2006, 2, 1)))).otherwise("dates")
    with Arxiv(records.with_columns(dates=revised), TODAY) as server:
        server.old_texts = {f"{paper}v1": "Its first text."}
        server.take_snapshot(server.records.filter(pl.col("edited") <= date(2010, 6, 30)))
        yield server


@pytest.mark.slow
def test_run_goes_on_without_arxiv_and_the_next_run_resumes(tmp_path, arxiv):
    root = study_of(tmp_path, ["astro-ph"], arxiv.services, cutoffs=[EARLY, FIRST], models=["v4"])
    arxiv.trouble = lambda request: request.path in ("/oai", "/api/query") and THROTTLED
    first = attempt(root, "run", "--cutoff", LAST)
    assert first.exit_code == 1 and "HTTP 406" in first.stderr
    assert f"needs them: the harvest, forecast {FIRST}." in first.stderr
    assert column(root, SEALED) == [EARLY] == column(root, "SELECT DISTINCT cutoff FROM labels")

    arxiv.trouble = lambda request: request.path == "/oai" and THROTTLED
    second = attempt(root, "run")
    assert second.exit_code == 0 and "The harvest waits" in second.stderr
    assert f"{LAST} waits: the corpus is complete only through 2010-06" in second.stderr
    assert column(root, SEALED) == [EARLY, FIRST]

    arxiv.trouble = lambda request: None
    third = attempt(root, "run", "--until", "seal")
    assert third.exit_code == 0 and not StudyFolder(root).corpus_state.waits
    assert column(root, SEALED) == [EARLY, FIRST, LAST]


@pytest.mark.long
def test_the_daemon_resumes_what_was_refused_and_harvests_on_its_schedule(tmp_path, arxiv):
    choices = {"cutoffs": [FIRST], "models": ["v4"], "schedules": {"harvest": "* * * * *"}}
    study = StudyFolder(root := study_of(tmp_path, ["astro-ph"], arxiv.services, **choices))
    arxiv.trouble = lambda request: request.path in ("/oai", "/api/query") and THROTTLED
    assert "HTTP 406" in attempt(root, "ingest").stderr

    def runs(status, **tags):
        return instance.get_runs(dg.RunsFilter(statuses=[status], tags={f"dagster/{k}": v for k, v in tags.items()}))

    failed, done = dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.SUCCESS
    with open_instance(study) as instance, serving(root):
        wait_until(
            lambda: runs(failed, sensor_name="forecast_when_ready") and runs(failed, sensor_name="resume_harvest")
        )
        # Nothing changes in the study, so only the rest can bring the forecast back.
        arxiv.trouble = lambda request: request.path == "/oai" and THROTTLED
        wait_until(lambda: runs(done, sensor_name="forecast_when_ready"))
        assert column(root, SEALED) == [FIRST] and study.complete_through < LAST
        arxiv.trouble = lambda request: None
        wait_until(lambda: study.complete_through == LAST and not study.corpus_state.waits)

        tomorrow = TODAY + timedelta(days=1)
        new = arxiv.records.tail(1).with_columns(id=pl.lit("sim/9999999"), dates=[tomorrow], edited=tomorrow)
        new = new.with_columns(title=pl.lit("A new ember star"), abstract=pl.lit("We report one."))
        arxiv.records, arxiv.today = pl.concat([arxiv.records, new]), tomorrow
        wait_until(lambda: study.complete_through > LAST and runs(done, schedule_name="daily_harvest"))
    assert column(root, "SELECT published FROM papers WHERE paper_id = 'sim/9999999'") == [tomorrow]
