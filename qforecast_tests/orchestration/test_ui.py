"""What a user sees and does in the UI, through Dagster's own API."""

import re
import shutil
from datetime import date

import dagster as dg
import httpx
import polars as pl
import pytest

from qforecast_assets.forecasting.questions.stage import record_questions
from qforecast_assets.orchestration.assemble import build_definitions
from qforecast_assets.orchestration.execution import QUIET
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import results_when_settled
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    FORECAST,
    LAST,
    LOCAL,
    SECOND,
    TESTS,
    column,
    edit_settings,
    failure_of,
    labelled_questions,
    materialize,
    new_study,
    qf,
    serving,
    simulated_citations,
    tamper,
    tick,
    wait_of,
    wait_until,
)

FAR, TYPO = date(2030, 12, 31), "2009-12-13"
CITED = dg.AssetKey("citation_check")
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


def values(record):
    return {name: entry.value for name, entry in record.asset_event.metadata.items()}


def latest(instance, asset, cutoff=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), [str(cutoff)] if cutoff else None)
    return values(instance.fetch_materializations(wanted, limit=1).records[0])


def green(instance, asset):
    return sorted(map(date.fromisoformat, instance.get_materialized_partitions(dg.AssetKey(asset))))


def not_done(instance, asset):
    """As the asset's latest event has it."""
    key = dg.AssetKey(asset)
    records = [*instance.fetch_materializations(key, 1).records, *instance.fetch_observations(key, 1).records]
    shown = values(max(records, key=lambda record: record.storage_id)).get("not_done", "Nothing waits.")
    return {} if shown == "Nothing waits." else {row.data["cutoff"]: row.data["why"] for row in shown.records}


def asset_names(root):
    return {spec.key.to_user_string() for spec in build_definitions(root).resolve_all_asset_specs()}


@pytest.mark.long
def test_a_backfill_of_everything_does_all_that_it_can_and_the_ui_follows_the_study(finished):
    edit_settings(finished, cutoffs=[FIRST, SECOND, LAST, FAR])
    with serving(finished) as ask, open_instance(StudyFolder(finished)) as instance:
        nodes = ask(ASSETS)["assetNodes"]
        assert all(node["description"].startswith("SIMULATED") for node in nodes)
        everything = [node["assetKey"] for node in nodes if node["isExecutable"]]
        launched = ask(BACKFILL, params={"assetSelection": everything, "partitionNames": [str(LAST), str(FAR)]})
        name = launched["launchPartitionBackfill"]["backfillId"]
        wait_until(lambda: instance.get_backfill(name).status.name != "REQUESTED", 500)
        assert instance.get_backfill(name).status.name == "COMPLETED_FAILED"
        assert green(instance, "seal") == [FIRST, SECOND, LAST] and green(instance, "labels") == [FIRST, SECOND]
        assert f"complete only through {LAST}" in not_done(instance, "seal")[str(FAR)]
        assert "Embargoed until" in not_done(instance, "labels")[str(LAST)]
        runs = instance.get_runs(dg.RunsFilter(tags={"dagster/backfill": name}))
        assert all(run.is_success for run in runs) and "publish" in [run.job_name for run in runs]

        (url,) = {entry["url"] for node in nodes for entry in node["metadataEntries"] if entry}
        assert "127.0.0.1" not in str(latest(instance, "report"))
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

        edit_settings(finished, attention=True)
        wait_until(lambda: green(instance, "attention_forecast"))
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
def test_a_partition_is_adopted_by_materialising_and_a_sealed_one_is_withdrawn(finished):
    with open_instance(StudyFolder(finished)) as instance:
        instance.add_dynamic_partitions("cutoff", [TYPO])
        assert f"Not cutoffs of the study: {TYPO}" in tick(finished, instance)
        assert StudyFolder(finished).cutoffs == [FIRST, SECOND, LAST]
        for asset in ("labels", "predictions"):
            assert wait_of(materialize(finished, [asset], TYPO))
        assert TYPO in map(str, StudyFolder(finished).settings.cutoffs)

        qf(finished, "run")
        instance.delete_dynamic_partition("cutoff", TYPO)
        assert "withdraw_cutoff" in tick(finished, instance)
        config = QUIET | {"ops": {"withdraw_it": {"config": {"cutoff": TYPO, "reason": "a typo"}}}}
        build_definitions(finished).resolve_job_def("withdraw_cutoff").execute_in_process(config, instance)
        tick(finished, instance)
        assert TYPO not in instance.get_dynamic_partitions("cutoff")
        assert green(instance, "seal") == green(instance, "corpus") == [FIRST, SECOND, LAST]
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
        assert column(finished, f"{top} ORDER BY probability DESC, question_id")[0] in forecast["forecast"]
        assert "gain in AUC over the rule is" in metrics["uptake"] and "image/png" in metrics["uptake_plot"]
        assert metrics[f"skill on generated by {LOCAL}"].records[0].data["Model"] == "v4"
        assert "standing fresh" in metrics[f"about generated by {LOCAL}"]
        assert "It has 10 of" in latest(instance, "features", LAST)["preview_is_cut"]
        assert list(latest(instance, "questions", LAST)["preview"].records[0].data) == ["question", "source"]
        assert "source: control" in str([record.data["about"] for record in metrics["uptake_table"].records])
        assert len(latest(instance, "closed_outcomes")["summary"].records) == 2
        assert "No forecast, as fewer than 5" in latest(instance, "predictions", FIRST)["note"]
        assert green(instance, "citation_labels") == [] and not instance.get_latest_materialization_event(CITED)
        assert "They wait" in values(instance.fetch_observations(CITED, 1).records[0])["not_done"]


def test_a_typo_in_the_settings_fails_the_sensors(ingested):
    definitions = build_definitions(ingested)
    assert all(schedule.description for schedule in definitions.schedules)
    with dg.build_sensor_context(open_instance(StudyFolder(ingested))) as context:
        edit_settings(ingested, horizon_yaers=3)
        with pytest.raises(dg.Failure, match="horizon_yaers"):
            definitions.resolve_sensor_def("watch_cutoffs").evaluate_tick(context)


def test_a_reason_changes_and_goes_with_its_cause(ingested):
    edit_settings(ingested, cutoffs=[FIRST, LAST, FAR])
    with open_instance(StudyFolder(ingested)) as instance:
        StudyFolder(ingested).update_corpus_state(complete_through=SECOND)
        tick(ingested, instance)
        waiting = f"The corpus is complete only through {SECOND}; ingest later papers."
        assert not_done(instance, "seal") == {str(LAST): waiting, str(FAR): waiting}
        StudyFolder(ingested).update_corpus_state(complete_through=LAST)
        tick(ingested, instance)
        assert not_done(instance, "seal") == {str(FAR): waiting.replace(str(SECOND), str(LAST))}
        instance.delete_dynamic_partition("cutoff", str(FAR))
        tick(ingested, instance)
        assert not_done(instance, "seal") == {}


def test_work_that_waits_is_not_materialised_even_in_a_backfill(finished):
    for cutoff in (LAST, FAR):
        assert materialize(finished, [*FORECAST, "seal", "labels"], cutoff, **{"dagster/backfill": "b"}).success
    with open_instance(StudyFolder(finished)) as instance:
        tick(finished, instance)
        assert green(instance, "seal") == [FIRST, SECOND, LAST] and green(instance, "labels") == [FIRST, SECOND]


def test_a_study_has_only_the_assets_that_it_makes(ingested):
    attention = {"census", "themes", "attention_forecast", "attention", "placebo_check"}
    citations = {"citation_labels", "citation_check"}
    assert not asset_names(ingested) & {*attention, *citations, "twin_check", "lsa_check", "human_check"}
    edit_settings(ingested, attention=True, citations="semantic_scholar")
    assert asset_names(ingested) >= attention | citations
    edit_settings(ingested, question_sets=[])
    assert asset_names(ingested) == {"papers", "imports", "metrics", "report"} | attention
    dg.Definitions.validate_loadable(build_definitions(ingested))


def test_sensors_wait_for_definitions_that_the_settings_have_outdated(ingested):
    sensor = build_definitions(ingested).resolve_sensor_def("forecast_when_ready")
    edit_settings(ingested, attention=True)
    with dg.build_sensor_context(open_instance(StudyFolder(ingested))) as context:
        assert "Reload definitions" in sensor.evaluate_tick(context).skip_message


def test_run_config_cannot_name_another_study(finished, ingested):
    definitions = build_definitions(ingested)
    assert not [name for name, resource in definitions.resources.items() if takes_config(resource)]
    config = QUIET | {"ops": {"withdraw_it": {"config": {"cutoff": str(LAST)}}}}
    config["resources"] = {"study": {"config": {"root": str(finished)}}}
    with pytest.raises(dg.DagsterInvalidConfigError):
        definitions.resolve_job_def("withdraw_cutoff").execute_in_process(config)
    assert not StudyFolder(finished).ledger.withdrawals()


def takes_config(resource):
    return bool(getattr(resource.config_schema.config_type, "fields", None))


@pytest.mark.slow
def test_sealed_cutoffs_turn_green_again_without_dagsters_history(finished):
    qf(finished, "report")
    with dg.build_sensor_context(open_instance(StudyFolder(finished))) as context:
        assert not results_when_settled(context, StudyFolder(finished)).run_requests
        (finished / "report.html").rename(finished / "moved.html")
        assert results_when_settled(context, StudyFolder(finished)).run_requests
        (finished / "moved.html").rename(finished / "report.html")
    shutil.rmtree(finished / "dagster")
    with open_instance(StudyFolder(finished)) as instance:
        tick(finished, instance)
        assert all(green(instance, asset) == [FIRST, SECOND, LAST] for asset in [*FORECAST, "seal"])
        assert green(instance, "labels") == [FIRST, SECOND] and latest(instance, "labels")["dagster/row_count"]
        assert latest(instance, "papers")["complete_through"] == str(LAST)
        events = instance.event_log_storage.get_maximum_record_id()
        tick(finished, instance)
        assert instance.event_log_storage.get_maximum_record_id() == events
        with dg.build_sensor_context(instance) as context:
            assert results_when_settled(context, StudyFolder(finished)).run_requests


def test_what_is_green_and_not_stored_turns_grey(finished):
    with open_instance(StudyFolder(finished)) as instance:
        instance.report_runless_asset_event(dg.AssetMaterialization("labels", partition=str(LAST)))
        instance.report_runless_asset_event(dg.AssetMaterialization("citation_labels", partition=str(LAST)))
        tick(finished, instance)
        assert green(instance, "labels") == [FIRST, SECOND] and green(instance, "citation_labels") == []


def test_papers_are_not_green_in_a_study_that_has_none(tmp_path):
    job = build_definitions(new_study(tmp_path)).resolve_job_def("ingest")
    assert "has no papers yet" in failure_of(job.execute_in_process(QUIET, raise_on_error=False))


@pytest.mark.long
def test_a_cutoff_with_only_imported_questions_has_no_census_and_still_a_forecast(finished):
    day = date(2009, 12, 31)
    edit_settings(finished, attention=True)
    labelled_questions([day]).drop("addressed").write_csv(finished / "mine.csv")
    qf(finished, "import", finished / "mine.csv")
    qf(finished, "run", "--until", "seal")
    with open_instance(StudyFolder(finished)) as instance:
        assert day in green(instance, "attention_forecast") and day not in green(instance, "census")
        tick(finished, instance)
        assert list(not_done(instance, "census")) == [str(day)]


def test_a_forecasts_overview_shows_the_newest_forecast(finished):
    assert materialize(finished, ["predictions"], SECOND).success
    with open_instance(StudyFolder(finished)) as instance:
        tick(finished, instance)
        assert f"questions at {LAST}" in latest(instance, "predictions")["forecast"]


@pytest.mark.slow
def test_the_earlier_steps_that_a_backfill_needs_stop_at_a_blocking_check(ingested, monkeypatch):
    def quoting_the_future(study, cutoff, census):
        record_questions(study, cutoff, census)
        if cutoff == FIRST:
            tamper(ingested, f"evidence/{FIRST}*", published=pl.lit(LAST))

    monkeypatch.setattr("qforecast_assets.orchestration.assets.forecast.record_questions", quoting_the_future)
    result = materialize(ingested, [*FORECAST, "seal"], SECOND, **{"dagster/backfill": "b"})
    assert "evidence_precedes_cutoff" in failure_of(result)
    assert not StudyFolder(ingested).ledger.all_seals()


def test_only_dagsters_public_modules_are_imported():
    sources = [*(TESTS.parent / "qforecast_assets").rglob("*.py"), *TESTS.rglob("*.py")]
    assert not [path for path in sources if re.search(r"dagster\w*\._", path.read_text())]
