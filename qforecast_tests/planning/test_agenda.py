"""Every driver takes its steps from one agenda."""

import re
import shutil
from functools import partial

import dagster as dg
import pytest

from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import label_when_sealed
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    FORECAST,
    LAST,
    SECOND,
    attempt,
    column,
    edit_settings,
    materialize,
    prediction_digests,
    qf,
    refusal,
    serving,
    simulated_citations,
    wait_until,
)

CITED = "citation/local-v1/3y"


@pytest.fixture
def trains_on_citations(ingested):
    simulated_citations().write_csv(ingested / "pairs.csv")
    edit_settings(ingested, cutoffs=[FIRST, SECOND], citations="pairs.csv", train_on=CITED)
    return ingested


@pytest.mark.slow
def test_until_seal_makes_the_citation_labels_that_training_needs_as_the_dry_run_said(trains_on_citations):
    planned = re.findall(
        r"Would run (\w+) for (\S+)\.", attempt(trains_on_citations, "run", "--until", "seal", "--dry-run").stderr
    )
    qf(trains_on_citations, "run", "--until", "seal")
    with open_instance(StudyFolder(trains_on_citations)) as instance:
        runs = [(run.job_name, run.tags.get("dagster/partition")) for run in reversed(instance.get_runs())]
    assert planned == [("forecast", str(FIRST)), ("cite", str(FIRST)), ("forecast", str(SECOND))]
    assert [run for run in runs if run[1]] == planned
    assert column(trains_on_citations, "SELECT DISTINCT trained_on FROM predictions") == [CITED]


@pytest.mark.slow
def test_the_sensors_ask_for_citation_labels_only_when_training_needs_them(trains_on_citations):
    def requested():
        with dg.build_sensor_context(open_instance(StudyFolder(trains_on_citations))) as context:
            requests = label_when_sealed(context, StudyFolder(trains_on_citations)).run_requests
        return {request.job_name for request in requests}

    assert materialize(trains_on_citations, [*FORECAST, "seal"], FIRST).success
    assert requested() == {"label", "cite"}
    edit_settings(trains_on_citations, cutoffs=[FIRST])
    assert requested() == {"label"}


def test_training_on_labels_that_the_study_never_makes_is_refused(ingested):
    edit_settings(ingested, train_on=CITED)
    assert "makes no such labels" in refusal(ingested, "run")


def stop_sensors(root):
    """With the UI shut, since a tick that is under way goes on, and can even undo the stop."""
    study = StudyFolder(root)
    # With no papers known to be complete, the sensors find nothing to do.
    study.update_corpus_state(complete_through=None)
    with open_instance(study) as instance:

        def sensors():
            return [state for state in instance.all_instigator_state() if state.instigator_type.name == "SENSOR"]

        with serving(root) as ask:
            declared = wait_until(lambda: (ask(SENSORS) or {}).get("sensorsOrError", {}).get("results"))
            wait_until(lambda: len(sensors()) == len(declared))
        for state in sensors():
            instance.update_instigator_state(state.with_status(type(state.status).STOPPED))
    study.update_corpus_state(complete_through=LAST)


SENSORS = """{ sensorsOrError(
    repositorySelector: {repositoryName: "__repository__", repositoryLocationName: "qforecast"}) {
    ... on Sensors { results { name } } } }"""
BACKFILL = """mutation($params: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $params) { ... on LaunchBackfillSuccess { backfillId } } }"""


@pytest.mark.long
def test_a_real_backfill_runs_only_the_earlier_steps_it_needs_and_matches_run(trains_on_citations, tmp_path):
    edit_settings(trains_on_citations, attention=True)
    root, by_command = trains_on_citations, shutil.copytree(trains_on_citations, tmp_path / "by command")

    names = [*FORECAST, "seal", "labels", "census", "themes", "attention_forecast", "attention"]
    assets = [{"path": [name]} for name in names]
    stop_sensors(root)
    with serving(root) as ask:
        launched = ask(BACKFILL, params={"assetSelection": assets, "partitionNames": [str(SECOND), str(FIRST)]})
        qf(by_command, "run", "--until", "seal")
        with open_instance(StudyFolder(root)) as instance:
            backfill = partial(instance.get_backfill, launched["launchPartitionBackfill"]["backfillId"])
            wait_until(lambda: backfill().status.name != "REQUESTED")
            assert backfill().status.name == "COMPLETED_SUCCESS"
            # A sensor may have asked for the report before it was stopped. That run has no partition.
            others = [run.tags for run in instance.get_runs() if "dagster/backfill" not in run.tags]
            assert {tags["dagster/partition"] for tags in others if "dagster/partition" in tags} == {str(FIRST)}
            assert instance.get_materialized_partitions(dg.AssetKey("citation_labels")) == {str(FIRST)}
            assert len(instance.get_materialized_partitions(dg.AssetKey("attention"))) == 2
    assert len(prediction_digests(root)) == 11 + 6 * 3 and prediction_digests(root) == prediction_digests(by_command)
