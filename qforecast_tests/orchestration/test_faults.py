import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import dagster as dg
import duckdb
import polars as pl
import pytest

from qforecast_assets import score
from qforecast_assets.common.cache import cache_folder
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    TESTS,
    add_papers,
    column,
    edit_settings,
    new_study,
    papers,
    prediction_digests,
    qf,
    qf_rows,
    refusal,
    spawn,
    sql,
    wait_until,
)
from qforecast_tests.simulation.literature import FIELD_FILE


def ends_like(root, finished):
    ours = prediction_digests(root)
    assert len(ours) >= 11 and ours.items() <= prediction_digests(finished).items()
    assert sql(root, "SELECT 1 FROM seals GROUP BY cutoff, model HAVING count(*) > 1").is_empty()
    assert sql(root, "SELECT 1 FROM label_history GROUP BY cutoff, question_id HAVING count(*) > 1").is_empty()
    assert "Verified" in qf(root, "verify")


def kills_until_done(root, most_events, *arguments):
    seed = os.environ.get("QFORECAST_TEST_SEED", "1")
    command = [sys.executable, TESTS / "crash.py", seed, most_events, "-C", root, *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout.split()[-1])


@pytest.mark.long
@pytest.mark.timeout(1500)
def test_kill_9_at_seeded_random_points(tmp_path, finished):
    root, files = (new_study(tmp_path / "study", [FIRST, SECOND]), [tmp_path / f"{n}.parquet" for n in range(4)])
    for number, file in enumerate(files):
        papers().gather_every(4, number).write_parquet(file)
    kills = (
        kills_until_done(root, 60, "ingest", *files, "--complete-through", LAST),
        kills_until_done(root, 250, "run"),
    )
    print("kills in ingest and run:", kills)
    assert min(kills) >= 5
    assert len(sql(root, "FROM paper_versions")) == len(papers())
    ends_like(root, finished)


@pytest.mark.slow
def test_two_runs_at_once_while_a_notebook_holds_the_warehouse(ingested, finished):
    qf(ingested, "sql", "SELECT 1")
    with duckdb.connect(ingested / "warehouse.duckdb") as notebook:
        runs = [spawn(ingested, "run") for _ in range(2)]
        while any(run.poll() is None for run in runs):
            notebook.execute("SELECT count(*) FROM predictions JOIN seals USING (cutoff, model)").fetchall()
            time.sleep(0.3)
        assert [run.returncode for run in runs] == [0, 0], [run.stdout.read() for run in runs]
        assert notebook.execute("SELECT count(*) FROM seals").fetchone() == (23,)
    ends_like(ingested, finished)


@pytest.mark.slow
def test_ctrl_c_and_a_full_disk_lose_nothing(ingested, finished):
    edit_settings(ingested, cutoffs=[FIRST, SECOND])

    def fill_the_disk():
        """No file may grow past this size, so writes fail part of the way, as they do on a full disk."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    full = spawn(ingested, "run", preexec_fn=fill_the_disk)
    output = full.communicate()[0]
    assert full.returncode == 1 and "disk is full" in output and "Traceback" not in output, output

    # The lock keeps the run in the second cutoff's first step, however fast the machine.
    with StudyFolder(ingested).lock(SECOND), open_instance(StudyFolder(ingested)) as instance:
        waiting = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags={"dagster/partition": str(SECOND)})
        run = spawn(ingested, "run", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_until(lambda: instance.get_runs(waiting))
        time.sleep(2)
        run.send_signal(signal.SIGINT)
        output = run.communicate()[0]
    assert run.returncode == 1 and "Aborted" in output and "Traceback" not in output, output
    qf(ingested, "run")
    ends_like(ingested, finished)


@pytest.mark.slow
def test_damaged_caches_are_filled_again(finished):
    def probability():
        return score("Why do ember stars flicker?", finished, model="v3")["probability"].item()

    before = probability()
    (cache,) = cache_folder().glob("embeddings-*.sqlite")
    with sqlite3.connect(cache) as database:
        database.execute("UPDATE entries SET value = zeroblob(length(value)) WHERE rowid % 3 = 1")
    for path in (finished / "derived").glob("*.tar"):
        path.write_bytes(path.read_bytes()[:700] + b"damage" + path.read_bytes()[706:])
    assert probability() == before
    cache.write_bytes(b"not a database" * 100)
    assert probability() == before


@pytest.mark.slow
def test_a_study_moved_to_a_path_with_spaces_and_quotes(finished, tmp_path):
    moved = shutil.move(finished, tmp_path / """Ann's "best" study [1] x=y ü#5%""")
    qf(moved, "run", "--cutoff", "2010-12-31")
    assert "Verified" in qf(moved, "verify")
    with duckdb.connect(moved / "warehouse.duckdb", read_only=True) as warehouse:
        assert warehouse.execute("SELECT count(DISTINCT cutoff) FROM questions").fetchone() == (4,)


@pytest.mark.parametrize("change", [{"horizon_years": 2}, {"embedder": "minilm"}, {"seed": 1}, {"past_years": 4}])
def test_settings_edited_after_sealing_are_refused_by_name(finished, change):
    edit_settings(finished, **change)
    for command in ("run", "verify"):
        assert f"{next(iter(change))} = " in refusal(finished, command)


def test_a_field_edited_after_sealing_is_refused_but_its_comments_may_change(finished):
    (finished / "field.toml").write_text("# A note\n" + FIELD_FILE.read_text())
    assert "Verified" in qf(finished, "verify")
    (finished / "field.toml").write_text(FIELD_FILE.read_text().replace("'ember star'", "'star'"))
    assert "field.toml has changed" in refusal(finished, "run")


def test_a_newer_format_and_a_misspelt_setting_are_refused(ingested):
    edit_settings(ingested, horizon=2)
    assert "horizon: Extra inputs" in refusal(ingested, "status")
    edit_settings(ingested, format_version=2)
    assert "Upgrade qforecast" in refusal(ingested, "status")


@pytest.mark.slow
def test_an_empty_subfield_an_empty_outcome_window_and_a_leap_day(tmp_path):
    leap_day = date(2008, 2, 29)
    corpus = papers().filter(~pl.col("title").str.contains("echo") | (pl.col("published") > leap_day))
    corpus = corpus.filter(~pl.col("title").str.contains("tide") | (pl.col("published") <= leap_day))
    root = add_papers(new_study(tmp_path, [date(2004, 2, 29), leap_day]), corpus, LAST)
    qf(root, "run")
    assert column(root, "SELECT DISTINCT window_end FROM labels ORDER BY 1") == [date(2007, 2, 28), date(2011, 2, 28)]
    assert "echo_sources" not in column(root, "SELECT subfield FROM questions")
    in_empty_window = f"FROM labels WHERE question_id LIKE 'tide_worlds-{leap_day}%'"
    assert column(root, f"SELECT DISTINCT addressed {in_empty_window}") == [False]
    for model in ("v1", "v3", "v4"):
        assert (
            0
            < score("Why do ember stars glow?", root, as_of=leap_day, model=model, subfield="echo sources")[
                "probability"
            ].item()
            < 1
        )
    qf(root, "report")


@pytest.mark.slow
def test_a_single_cutoff_and_one_with_no_papers_before_it(tmp_path):
    root = add_papers(new_study(tmp_path, [date(1990, 1, 1), FIRST]), papers(), LAST)
    qf(root, "run")
    assert [row["stage"] for row in qf_rows(root, "status")] == ["waiting", "labelled, no forecast"]
    assert "No forecast has labels" in refusal(root, "evaluate")
    assert "and so no verdict" in Path(qf(root, "report").strip()).read_text()
    qf(root, "export", tmp_path / "bundle")


@pytest.mark.slow
def test_one_outcome_class(tmp_path):
    """The field turns to other things after a cutoff, so nothing is addressed."""

    def turning_at(day):
        later = pl.col("published") > day
        return papers().with_columns(
            pl.when(later).then(pl.lit("Bread")).otherwise(name).alias(name) for name in ("title", "abstract")
        )

    root = add_papers(new_study(tmp_path / "late", [FIRST, SECOND]), turning_at(SECOND), LAST)
    assert "Cannot be scored" in " ".join(qf(root, "run").split()) and "undefined" in qf(root, "evaluate")
    assert "had the same outcome" in Path(qf(root, "report").strip()).read_text()
    root = add_papers(new_study(tmp_path / "barren", [FIRST, SECOND]), turning_at(FIRST), LAST)
    qf(root, "run")
    assert column(root, "SELECT model FROM seals") == [None, None]


@pytest.mark.slow
def test_an_import_beside_an_ingest(ingested):
    files = [ingested / f"{number}.parquet" for number in range(12)]
    for number, file in enumerate(files):
        papers().with_columns(pl.col("id") + f"-{number}").write_parquet(file)
    (ingested / "mine.csv").write_text("question,cutoff\nWhy do ember stars flicker?,2008")
    ingest = spawn(ingested, "ingest", *files)
    wait_until(lambda: len(list((ingested / "data" / "paper_versions").glob("0*"))) > 2, seconds=60)
    qf(ingested, "import", ingested / "mine.csv")
    assert ingest.wait() == 0
