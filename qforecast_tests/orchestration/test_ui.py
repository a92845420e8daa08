"""What a user sees and does in the UI, through Dagster's own API."""

from datetime import date

import dagster as dg
import httpx
import polars as pl
import pytest

from qforecast_assets.orchestration.assemble import build_definitions
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.launch import QUIET
from qforecast_assets.orchestration.sensors import watch_cutoffs
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    LOCAL,
    SECOND,
    column,
    edit_settings,
    materialize,
    qf,
    serving,
    simulated_citations,
    tamper,
    wait_of,
    wait_until,
)

FAR, TYPO = date(2030, 12, 31), "2009-12-13"
HERE = {"repositoryName": "__repository__", "repositoryLocationName": "qforecast"}
ASSETS = """{ assetNodes { assetKey { path } description isExecutable
    metadataEntries { ... on UrlMetadataEntry { url } } } }"""
BACKFILL = """mutation($params: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $params) { ... on LaunchBackfillSuccess { backfillId } } }"""
LAUNCH = """mutation($params: ExecutionParams!) {
    launchRun(executionParams: $params) { ... on LaunchRunSuccess { run { id } } } }"""
DELETE = """mutation($here: RepositorySelector!, $keys: [String!]!) {
    deleteDynamicPartitions(repositorySelector: $here, partitionsDefName: "cutoff", partitionKeys: $keys) {
        __typename } }"""


def latest(instance, asset, cutoff=None, made=True):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), [str(cutoff)] if cutoff else None)
    records = instance.fetch_materializations(wanted, limit=1).records
    assert bool(records) == made
    (record,) = records or instance.fetch_observations(wanted, limit=1).records
    return {name: entry.value for name, entry in record.asset_event.metadata.items()}


def tick(root, instance):
    with dg.build_sensor_context(instance) as context:
        return watch_cutoffs(context, StudyFolder(root)).skip_reason.skip_message


@pytest.mark.slow
def test_a_backfill_of_everything_finishes_and_a_waiting_cutoff_can_be_deleted(finished):
    edit_settings(finished, cutoffs=[FIRST, SECOND, LAST, FAR])
    with serving(finished) as ask, open_instance(StudyFolder(finished)) as instance:
        nodes = ask(ASSETS)["assetNodes"]
        assert all(node["description"].startswith("SIMULATED") for node in nodes)
        everything = [node["assetKey"] for node in nodes if node["isExecutable"]]
        launched = ask(BACKFILL, params={"assetSelection": everything, "partitionNames": [str(LAST), str(FAR)]})
        name = launched["launchPartitionBackfill"]["backfillId"]
        wait_until(lambda: instance.get_backfill(name).status.name != "REQUESTED", 500)
        assert instance.get_backfill(name).status.name == "COMPLETED_SUCCESS"
        assert f"complete only through {LAST}" in latest(instance, "seal", FAR)["state"]
        assert "embargoed until" in latest(instance, "labels", LAST)["state"]
        assert FAR not in column(finished, "SELECT cutoff FROM seals")

        (url,) = {entry["url"] for node in nodes for entry in node["metadataEntries"] if entry}
        assert latest(instance, "report")["open"] == url
        assert httpx.get(url).content == (finished / "report.html").read_bytes()
        assert httpx.get(url.replace("report.html", "qforecast.toml")).status_code == 404

        ask(DELETE, here=HERE, keys=[str(FAR), str(SECOND)])
        wait_until(lambda: str(SECOND) in instance.get_dynamic_partitions("cutoff"))
        assert StudyFolder(finished).settings.cutoffs == [FIRST, SECOND, LAST]
        assert str(FAR) not in instance.get_dynamic_partitions("cutoff")

        checks = [{"assetKey": {"path": ["seal"]}, "name": "seals_hold"}]
        selector = HERE | {"jobName": "__ASSET_JOB", "assetSelection": [], "assetCheckSelection": checks}
        run = ask(LAUNCH, params={"selector": selector})["launchRun"]["run"]["id"]
        wait_until(lambda: instance.get_run_by_id(run).is_finished)
        assert instance.get_run_by_id(run).is_success
    with pytest.raises(httpx.TransportError):
        wait_until(lambda: not httpx.get(url), 30)


def test_checks_that_are_executed_alone_look_at_every_cutoff(finished):
    def failed():
        job = build_definitions(finished).resolve_implicit_global_asset_job_def()
        checks = {dg.AssetCheckKey(dg.AssetKey("seal"), "seals_hold")}
        alone = job.get_subset(asset_selection=set(), asset_check_selection=checks)
        with open_instance(StudyFolder(finished)) as instance:
            (check,) = alone.execute_in_process(QUIET, instance, raise_on_error=False).get_asset_check_evaluations()
        return check.metadata["offenders"].value

    assert failed() == []
    tamper(finished, f"predictions/{LAST}*", probability=pl.lit(0.123))
    assert [offender[:10] for offender in failed()] == [str(LAST)]


@pytest.mark.slow
def test_a_partition_is_taken_up_by_materialising_and_a_sealed_one_is_withdrawn(finished):
    with open_instance(StudyFolder(finished)) as instance:
        instance.add_dynamic_partitions("cutoff", [TYPO])
        assert f"Not cutoffs of the study: {TYPO}" in tick(finished, instance)
        assert StudyFolder(finished).cutoffs == [FIRST, SECOND, LAST]
        for asset in ("labels", "predictions", "attention_forecast"):
            assert wait_of(materialize(finished, [asset], TYPO))
        assert TYPO in map(str, StudyFolder(finished).settings.cutoffs)

        qf(finished, "run")
        instance.delete_dynamic_partition("cutoff", TYPO)
        assert "withdraw_cutoff" in tick(finished, instance)
        config = QUIET | {"ops": {"withdraw_it": {"config": {"cutoff": TYPO, "reason": "a typo"}}}}
        build_definitions(finished).resolve_job_def("withdraw_cutoff").execute_in_process(config, instance)
        tick(finished, instance)
        assert TYPO not in instance.get_dynamic_partitions("cutoff")
    assert "a typo" in column(finished, "SELECT reason FROM withdrawals")


@pytest.mark.slow
def test_assets_say_their_result_in_words_or_why_they_are_empty(finished):
    simulated_citations().write_csv(finished / "pairs.csv")
    edit_settings(finished, citations="pairs.csv")
    qf(finished, "report")
    joined = "predictions JOIN questions USING (cutoff, question_id)"
    top = f"SELECT question FROM {joined} WHERE cutoff = '{LAST}' AND model = 'v4' AND source <> 'control'"
    with open_instance(StudyFolder(finished)) as instance:
        tick(finished, instance)
        forecast, metrics = latest(instance, "predictions", LAST), latest(instance, "metrics")
        assert forecast["state"] == "done"
        assert column(finished, f"{top} ORDER BY probability DESC, question_id")[0] in forecast["forecast"]
        assert "gain in AUC over the rule is" in metrics["uptake"] and "image/png" in metrics["uptake_plot"]
        assert metrics[f"skill on generated by {LOCAL}"].records[0].data["Model"] == "v4"
        assert "standing fresh" in metrics[f"about generated by {LOCAL}"]
        assert "It has 10 of" in latest(instance, "features", LAST)["preview_is_cut"]
        assert list(latest(instance, "questions", LAST)["preview"].records[0].data) == ["question", "source"]
        assert "source: control" in str([record.data["about"] for record in metrics["uptake_table"].records])
        assert len(latest(instance, "closed_outcomes")["summary"].records) == 2
        reasons = {
            ("predictions", FIRST): "No forecast, as fewer than 5",
            ("labels", LAST): "embargoed until",
            ("census", LAST): "attention off",
            ("twin_check", None): "template_twins",
            ("citation_check", None): "They wait",
        }
        for (asset, cutoff), words in reasons.items():
            assert words in latest(instance, asset, cutoff, made=asset in ("predictions", "labels"))["state"]
        events = len(instance.fetch_observations(dg.AssetKey("labels"), 99).records)
        tick(finished, instance)
        assert len(instance.fetch_observations(dg.AssetKey("labels"), 99).records) == events


def test_a_typo_in_the_settings_fails_the_sensors(ingested):
    definitions = build_definitions(ingested)
    assert all(schedule.description for schedule in definitions.schedules)
    with dg.build_sensor_context(open_instance(StudyFolder(ingested))) as context:
        edit_settings(ingested, horizon_yaers=3)
        with pytest.raises(dg.Failure, match="horizon_yaers"):
            definitions.resolve_sensor_def("watch_cutoffs").evaluate_tick(context)


def test_a_reason_that_changes_is_shown_again(ingested):
    edit_settings(ingested, cutoffs=[FAR])
    with open_instance(StudyFolder(ingested)) as instance:
        for day in (SECOND, LAST):
            StudyFolder(ingested).update_corpus_state(complete_through=day)
            tick(ingested, instance)
            assert f"complete only through {day}" in latest(instance, "labels", FAR, made=False)["state"]
