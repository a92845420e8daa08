"""The files that users open with their own tools, most of which hold DuckDB 1.x."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import duckdb
import polars as pl
import pytest

from qforecast_assets.study.storage.warehouse import view_statements
from qforecast_tests.helpers import TESTS, new_study, qf

VERSION_1_0 = 64
COUNT_ROWS = """
import duckdb, json, sys
assert duckdb.__version__.startswith("1.")
print(duckdb.__version__)
with duckdb.connect(sys.argv[1], read_only=True, config={"autoinstall_known_extensions": False}) as database:
    names = [name for name, in database.execute("SHOW TABLES").fetchall()]
    print(json.dumps({name: len(database.execute(f"FROM {name}").fetchall()) for name in names}))
"""


def storage_version(path):
    return int.from_bytes(path.read_bytes()[12:20], "little")


def read_with_old_duckdb(path):
    if not (folder := os.environ.get("QFORECAST_TEST_OLD_DUCKDB")):
        pytest.skip("QFORECAST_TEST_OLD_DUCKDB does not name a folder that DuckDB 1.x is installed in")
    command = [sys.executable, "-c", COUNT_ROWS, path]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": folder}, capture_output=True, text=True)


def row_counts(path):
    with duckdb.connect(path, read_only=True) as database:
        names = [name for (name,) in database.execute("SHOW TABLES").fetchall()]
        return {name: len(database.execute(f"FROM {name}").fetchall()) for name in names}


@pytest.fixture
def earlier(tmp_path):
    """A study whose warehouse is as the last release wrote it, with a table and a view of the user's."""
    zipfile.ZipFile(TESTS / "format_1.zip").extractall(root := tmp_path / "earlier")
    qf(root, "sql", "SELECT 1")
    (path := root / "warehouse.duckdb").unlink()
    with duckdb.connect(path) as warehouse:
        warehouse.execute(view_statements(root, path))
        warehouse.execute("CREATE TABLE notes AS SELECT 7 AS n; CREATE VIEW mine AS FROM notes, seals")
    assert storage_version(path) != VERSION_1_0
    return root


def test_every_file_has_the_first_storage_version_and_the_users_tables_stay(earlier, tmp_path):
    before = row_counts(earlier / "warehouse.duckdb")
    qf(earlier, "export", tmp_path / "all.duckdb")
    files = [earlier / "warehouse.duckdb", tmp_path / "all.duckdb", new_study(tmp_path / "new") / "warehouse.duckdb"]
    assert list(map(storage_version, files)) == [VERSION_1_0] * 3
    assert row_counts(files[0]) == before and before["mine"] > 0


def test_a_table_that_needs_duckdb_2_is_not_lost(earlier, caplog):
    with duckdb.connect(earlier / "warehouse.duckdb") as warehouse:
        warehouse.execute("CREATE TABLE modern AS SELECT 1::VARIANT AS anything")
    qf(earlier, "sql", "SELECT 1")
    assert "keeps its format" in caplog.text and not list(earlier.glob(".*.tmp*"))
    with duckdb.connect(earlier / "warehouse.duckdb") as warehouse:
        assert warehouse.execute("SELECT count(*) FROM modern, notes").fetchall() == [(1,)]


@pytest.mark.slow
def test_old_duckdb_reads_every_view_and_export(earlier, tmp_path):
    qf(earlier, "export", tmp_path / "all.duckdb")
    # A part that comes later, with its columns in another order.
    pl.DataFrame({"note": ["new"], "hypothesis": ["H1"]}).write_parquet(earlier / "data/verdicts/0.parquet")
    for path in (earlier / "warehouse.duckdb", tmp_path / "all.duckdb"):
        read = read_with_old_duckdb(path)
        if path.name == "all.duckdb" and read.stdout.startswith("1.0."):
            pytest.xfail("DuckDB 1.0 cannot read a column of empty lists that DuckDB 2 has stored")
        assert not read.stderr and json.loads(read.stdout.splitlines()[1]) == row_counts(path)


@pytest.mark.slow
def test_old_duckdb_reads_a_moved_study_once_it_is_mended(earlier, tmp_path):
    qf(earlier, "sql", "SELECT 1")
    copy = shutil.copytree(earlier, tmp_path / "copy")
    path = copy / "warehouse.duckdb"
    assert "copied study" in read_with_old_duckdb(path).stderr
    shutil.rmtree(earlier)
    sound = (part := copy / "data/metrics/all.parquet").read_bytes()
    for content in (b"damage", sound):
        part.write_bytes(content)
        qf(copy, "sql", "SELECT 1")
        with duckdb.connect(path, read_only=True) as warehouse:
            assert warehouse.execute("FROM mine").fetchall()
    assert json.loads(read_with_old_duckdb(path).stdout.splitlines()[1]) == row_counts(path)
