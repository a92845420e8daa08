import csv
import io
import subprocess
import sys

import dagster as dg
import duckdb
import pytest

from qforecast_assets.cli.printing import fitting_widths
from qforecast_assets.orchestration.assemble import build_definitions
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, LAST, SECOND, TESTS, column, qf, qf_rows, refusal, sql

VIEWS = {
    "papers": "paper_id, title, abstract, published",
    "paper_subfields": "paper_id, subfield",
    "questions": "cutoff, question_set, question_id, subfield, source, question",
    "features": "cutoff, question_id, near_growth",
    "training_sets": "cutoff, train_cutoff, instrument",
    "predictions": "cutoff, question_id, model, trained_on, probability",
    "seals": "cutoff, model, digest, sealed_at",
    "labels": "cutoff, question_id, instrument, addressed, closed, labelled_at",
}


def test_init_trains_on_the_published_labels_only_for_the_published_design(tmp_path):
    qf(".", "init", tmp_path / "default")
    qf(".", "init", tmp_path / "short", "--horizon-years", 3)
    assert [StudyFolder(tmp_path / name).settings.train_on for name in ("default", "short")] == ["gpt-4o", "own"]
    assert all(sql(tmp_path / "short", f"SELECT {columns} FROM {view}").is_empty() for view, columns in VIEWS.items())
    assert "already a study" in refusal(".", "init", tmp_path / "short")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cutoff", "2016-02-30"], "not a valid date"),
        (["--horizon-years", "0"], "horizon_years"),
        (["--judge", "openai"], "openai:MODEL"),
        (["--field", "botany"], "No field is called"),
        (["--field", "arxiv:"], "what to harvest"),
        (["--field", "arxiv:cs/CL"], "categories"),
        (["--field", "openalex:botany"], "not an OpenAlex topic"),
    ],
)
def test_init_refuses_bad_choices_and_leaves_nothing(tmp_path, options, cause):
    assert cause in refusal(".", "init", tmp_path / "study", *options)
    assert not (tmp_path / "study").exists()


def test_the_warehouse_has_the_promised_views(finished):
    qf(finished, "sql", "SELECT 1")
    with duckdb.connect(finished / "warehouse.duckdb", read_only=True) as warehouse:
        assert all(warehouse.execute(f"SELECT {columns} FROM {view}").fetchone() for view, columns in VIEWS.items())
    assert StudyFolder(finished).ledger.head in column(finished, "SELECT digest FROM seals")
    assert "nonsense" in refusal(finished, "sql", "FROM nonsense")


def test_every_question_keeps_evidence_from_its_past_window(finished):
    unsupported = """
        FROM questions LEFT JOIN evidence USING (cutoff, question_id) LEFT JOIN papers USING (paper_id)
        WHERE NOT coalesce(contains(title || abstract, sentence) AND papers.published <= cutoff, false)"""
    assert sql(finished, unsupported).is_empty()
    assert max(column(finished, "SELECT count(*) FROM questions GROUP BY cutoff, subfield")) == 20
    judged = "FROM labels WHERE addressed <> (len(supporting_ids) > 0)"
    early = (
        "FROM candidates JOIN papers USING (paper_id) WHERE published <= cutoff OR published > cutoff + INTERVAL 3 YEAR"
    )
    assert sql(finished, judged).is_empty() and sql(finished, early).is_empty()


def test_status_says_what_each_cutoff_waits_for(ingested, finished):
    assert [row["stage"] for row in qf_rows(ingested, "status")] == ["ready", "waiting", "waiting"]
    rows = qf_rows(finished, "status")
    assert [row["stage"] for row in rows] == ["labelled, no forecast", "labelled", "sealed"]
    assert "embargoed until" in rows[2]["next"]


def test_status_explains_the_standings_that_it_shows(ingested, finished):
    assert "fresh: sealed before its outcomes were counted" in qf(finished, "status")
    assert "fresh" not in qf(ingested, "status")


@pytest.mark.slow
def test_until_seal_labels_only_what_training_needs(ingested):
    (ingested / "qforecast.toml").write_text((ingested / "qforecast.toml").read_text().replace(f", {LAST}", ""))
    qf(ingested, "run", "--until", "seal")
    assert column(ingested, "SELECT DISTINCT cutoff FROM labels") == [FIRST]
    assert column(ingested, "SELECT DISTINCT cutoff FROM predictions") == [SECOND]


def test_runs_of_a_command_are_in_the_instance_that_the_ui_serves(finished):
    with open_instance(StudyFolder(finished)) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey("seal")) == {str(FIRST), str(SECOND), str(LAST)}
        assert {run.status for run in instance.get_runs()} == {dg.DagsterRunStatus.SUCCESS}


def test_every_asset_is_described(ingested):
    definitions = build_definitions(ingested)
    dg.Definitions.validate_loadable(definitions)
    for spec in definitions.resolve_all_asset_specs():
        assert spec.description
        assert {"dagster/column_schema", "columns"} & set(spec.metadata) or spec.key == dg.AssetKey("report")


def test_csv_is_safe_in_a_spreadsheet(ingested):
    printed = qf(ingested, "sql", "SELECT '=1+1' AS a, ' @x' AS b, -1 AS c", "--format", "csv")
    assert list(csv.reader(io.StringIO(printed)))[1] == ["'=1+1", "' @x", "-1"]


@pytest.mark.slow
def test_the_stages_load_neither_dagster_nor_pandas_nor_torch():
    package = TESTS.parent / "qforecast_assets"
    stages = [path for path in package.rglob("*.py") if not {"orchestration", "cli", "__main__.py"} & set(path.parts)]
    modules = [".".join(path.relative_to(package.parent).with_suffix("").parts) for path in stages]
    script = f"import sys, {', '.join(modules)}; assert not {{'dagster', 'pandas', 'torch'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_wide_tables_wrap_between_words_to_fit_the_terminal():
    columns = [("model", "v3_calibrated"), ("next", "embargoed until the corpus is complete")]
    assert [fitting_widths(columns, terminal) for terminal in (80, 35, 10)] == [[13, 38], [13, 20], [13, 9]]


def test_a_run_ends_with_the_likeliest_and_least_likely_real_questions(finished):
    printed = " ".join(qf(finished, "run").split())
    forecast = "questions JOIN predictions USING (cutoff, question_set, question_id)"
    latest = "model = 'v4' AND cutoff = (SELECT max(cutoff) FROM predictions)"
    rows = sql(finished, f"SELECT question, source FROM {forecast} WHERE {latest}")
    shown = {question: source for question, source in rows.rows() if question in printed}
    assert len(shown) >= 2 and "control" not in shown.values()
