"""Under a real daemon, with nobody watching."""

import socket
from datetime import date

import dagster as dg
import duckdb
import pytest

from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import forecast_when_ready, watch_cutoffs
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    column,
    edit_settings,
    materialize,
    qf,
    refusal,
    simulated_citations,
    spawn,
    sql,
    wait_of,
    wait_until,
)
from qforecast_tests.standins.semantic_scholar import SemanticScholar

ADDED_IN_UI, ADDED_BY_RUN = date(2010, 12, 31), date(2011, 6, 30)


@pytest.mark.long
def test_the_daemon_finishes_a_new_cutoff_and_backfills_citations_beside_a_run(finished):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with SemanticScholar(simulated_citations()) as server, open_instance(StudyFolder(finished)) as instance:
        services, schedules = {"semantic_scholar_url": server.url}, {"citations": "* * * * *"}
        edit_settings(finished, citations="semantic_scholar", services=services, schedules=schedules)
        server.allowance = 60
        assert "limiting our rate" in refusal(finished, "run")
        server.allowance = float("inf")
        instance.add_dynamic_partitions("cutoff", ["2026-13-45", "2010-12-13"])
        assert "There is no" in wait_of(materialize(finished, ["features"], ADDED_IN_UI))

        def runs(tag):
            return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], tags=tag))

        reader = duckdb.connect(finished / "warehouse.duckdb", read_only=True)
        with (finished / "ui.log").open("w") as log, spawn(finished, "ui", "--port", port, stdout=log) as ui:
            try:
                wait_until(lambda: runs({"dagster/sensor_name": "forecast_when_ready"}))
                qf(finished, "run", "--cutoff", ADDED_BY_RUN, "--until", "seal")
                wait_until(lambda: len(runs({"dagster/schedule_name": "weekly_citation_backfill"})) >= 2)
                wait_until(lambda: runs({"dagster/sensor_name": "results_when_settled"}))
            finally:
                ui.terminate()
        assert (
            f"{LAST} waits: embargoed"
            in runs({"dagster/schedule_name": "weekly_citation_backfill"})[0].tags["qforecast/skipped"]
        )
    cited = column(
        finished, "SELECT DISTINCT cutoff FROM labels WHERE instrument LIKE 'citation%' AND closed ORDER BY 1"
    )
    assert cited == [FIRST, SECOND] and sql(finished, "FROM unlabelled").is_empty()
    seals = reader.execute(
        "SELECT cutoff, count(*) FROM seals WHERE cutoff > ? GROUP BY 1 ORDER BY 1", [SECOND]
    ).fetchall()
    assert seals == [(ADDED_IN_UI, 11), (ADDED_BY_RUN, 11), (LAST, 11)]
    assert ADDED_IN_UI in StudyFolder(finished).settings.cutoffs and (finished / "report.html").exists()
    assert "Verified" in qf(finished, "verify")


def test_sensors_say_what_they_wait_for(finished):
    edit_settings(finished, cutoffs=[date(2030, 1, 1)])
    with dg.build_sensor_context(open_instance(StudyFolder(finished))) as context:
        context.instance.add_dynamic_partitions("cutoff", ["2026-13-45"])
        assert "of the study: 2026-13-45" in watch_cutoffs(context, StudyFolder(finished)).skip_reason.skip_message
        waiting = forecast_when_ready(context, StudyFolder(finished)).skip_reason.skip_message
    assert f"2030-01-01 waits: the corpus is complete only through {LAST}" in waiting


def test_a_cutoff_deleted_from_the_settings_does_not_come_back(ingested):
    edit_settings(ingested, cutoffs=[FIRST])
    with dg.build_sensor_context(open_instance(StudyFolder(ingested))) as context:
        watch_cutoffs(context, StudyFolder(ingested))
        assert context.instance.get_dynamic_partitions("cutoff") == [str(FIRST)]
    assert StudyFolder(ingested).cutoffs == [FIRST]
