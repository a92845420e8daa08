import subprocess
import sys
import uuid
from datetime import timedelta

import dagster as dg
import pytest
import time_machine

from qforecast_assets.common.dates import now
from qforecast_assets.orchestration.abandoned_runs import OWNER_TAG, announce_process, close_abandoned_runs
from qforecast_assets.orchestration.home import environment_for, open_instance
from qforecast_assets.orchestration.sensors import forecast_when_ready, watch_cutoffs
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, new_study

Status = dg.DagsterRunStatus
# A queued run needs an origin. Dagster does not export its class, so this is one as Dagster stores it.
ORIGIN = dg.deserialize_value("""{
    "__class__": "ExternalPipelineOrigin", "pipeline_name": "forecast", "external_repository_origin": {
        "__class__": "ExternalRepositoryOrigin", "repository_name": "repository", "repository_location_origin": {
            "__class__": "RegisteredRepositoryLocationOrigin", "location_name": "here"}}}""")
# It claims a run under another host name, and stays.
CLAIM = """
import socket, sys, dagster
from qforecast_assets.orchestration.abandoned_runs import claim_run
socket.gethostname = lambda: "on-another-network"
instance = dagster.DagsterInstance.from_config(sys.argv[1])
claim_run(instance, instance.get_run_by_id(sys.argv[2]))
print(flush=True)
input()
"""


@pytest.fixture
def instance(tmp_path):
    with open_instance(StudyFolder(new_study(tmp_path))) as instance:
        yield instance


def add_run(instance, status, tags=None):
    run = dg.DagsterRun("forecast", str(uuid.uuid4()), status=status, tags=tags, remote_job_origin=ORIGIN)
    return instance.add_run(run).run_id


def statuses(instance, *runs):
    close_abandoned_runs(instance)
    return [instance.get_run_by_id(run).status for run in runs]


@pytest.mark.slow
def test_a_run_lives_as_long_as_its_process_whatever_the_host_is_called(instance):
    announce_process(instance.root_directory)
    run = add_run(instance, Status.STARTED)
    command = [sys.executable, "-c", CLAIM, instance.root_directory, run]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with time_machine.travel(now() + timedelta(days=1)):
            assert statuses(instance, run) == [Status.STARTED]
        process.kill()
    assert statuses(instance, run) == [Status.FAILURE]


def test_with_no_process_left_every_open_run_is_closed_and_the_queue_stays(instance):
    runs = [add_run(instance, status) for status in (Status.NOT_STARTED, Status.STARTING, Status.CANCELING)]
    as_released = add_run(instance, Status.STARTED, {OWNER_TAG: "1@an-old-name"})
    assert statuses(instance, *runs, as_released) == [Status.FAILURE] * 4
    assert statuses(instance, add_run(instance, Status.QUEUED)) == [Status.QUEUED]


def test_dagster_gives_a_run_as_long_to_start_unless_the_user_says_otherwise(tmp_path, monkeypatch):
    study, timeout = StudyFolder(new_study(tmp_path)), "DAGSTER_GRPC_TIMEOUT_SECONDS"
    monkeypatch.delenv(timeout, raising=False)
    assert environment_for(study)[timeout] == "180"
    monkeypatch.setenv(timeout, "600")
    assert environment_for(study)[timeout] == "600"


def test_beside_a_live_process_a_run_gets_time_to_start(instance):
    announce_process(instance.root_directory)
    run = add_run(instance, Status.STARTING, {OWNER_TAG: "the-run-that-it-repeats a-dead-process"})
    assert statuses(instance, run) == [Status.STARTING]
    with time_machine.travel(now() + timedelta(minutes=4)):
        assert statuses(instance, run) == [Status.FAILURE]


def test_a_step_is_not_asked_for_while_its_run_is_under_way(ingested):
    study = StudyFolder(ingested)
    with dg.build_sensor_context(open_instance(study)) as context:
        watch_cutoffs(context, study)
        announce_process(context.instance.root_directory)
        run = add_run(context.instance, Status.STARTING, {"dagster/partition": str(FIRST)})
        assert not forecast_when_ready(context, study).run_requests
        context.instance.report_run_failed(context.instance.get_run_by_id(run))
        assert [request.partition_key for request in forecast_when_ready(context, study).run_requests] == [str(FIRST)]
