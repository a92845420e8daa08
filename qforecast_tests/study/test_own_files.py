"""No command destroys or mistakes what it did not make."""

import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from qforecast_tests.helpers import FIRST, LAST, column, materialize, new_study, papers, qf, qf_rows, refusal


@pytest.fixture
def empty(tmp_path):
    qf(".", "init", tmp_path / "study")
    return tmp_path / "study"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def ask(path, query, read_only=True):
    with duckdb.connect(path, read_only=read_only) as database:
        return database.execute(query).fetchall()


def test_sql_only_reads(empty, monkeypatch):
    monkeypatch.chdir(empty)
    (empty / "mine.csv").write_text("copy,b\n1,x\n")
    before = contents(empty)
    for query in [
        "COPY (FROM ledger) TO 'ledger.jsonl'",
        "COPY (PIVOT ledger ON kind) TO 'ledger.jsonl'",
        "CREATE TABLE t AS SELECT 1",
        "EXPORT DATABASE 'out'",
        "ATTACH 'new.duckdb'",
        "SET threads = 1",
        "SELECT 1; SELECT 2",
        "EXPLAIN ANALYZE COPY ledger TO 'ledger.jsonl'",
        "EXPLAIN (ANALYZE) COPY ledger TO 'ledger.jsonl'",
        "WITH ü AS/**/(-- why\nCOPY ledger TO 'ledger.jsonl') SELECT 1",
        "WITH x AS (SELECT 1) INSERT INTO ledger FROM x",
        "FROM enable_logging(storage = 'file', storage_path = 'logs')",
        "FROM system.\"Enable_Profiling\" (save_location = 'ledger.jsonl')",
        "FROM query('WITH x AS (COPY ledger TO ''ledger.jsonl'') SELECT 1')",
    ]:
        assert "--format csv" in refusal(empty, "sql", query), query
    for query in [
        "SHOW TABLES",
        "DESCRIBE papers",
        "SUMMARIZE ledger",
        "PIVOT ledger ON kind USING count(*)",
        "/* mine */ (SELECT count(copy) FROM 'mine.csv');",
        "WITH x AS (FROM read_csv('mine.csv')) SELECT 'as (copy x); ü' FROM x",
        "FROM information_schema.columns WHERE table_name = 'papers' AND column_name = 'title'",
        "EXPLAIN SELECT 1",
    ]:
        assert qf_rows(empty, "sql", query), query
    assert contents(empty) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("init", name) for name in ("warehouse.duckdb", "corpus.json", "dagster/a", "data/labels/a", "data")),
        ("demo", "simulated_papers.parquet"),
        ("demo", "report.html"),
    ],
)
def test_a_new_study_needs_its_names_free(tmp_path, command, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert name.removesuffix("/a") in refusal(".", command, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_init_keeps_the_users_data_and_citations(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "pairs.csv").write_text("citing,cited\n")
    (tmp_path / "pairs.csv").write_text("mine")
    assert "pairs.csv" in refusal(".", "init", tmp_path, "--citations", tmp_path / "data" / "pairs.csv")
    qf(".", "init", tmp_path)
    assert (tmp_path / "pairs.csv").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("text", ['[{"id": "1"}]', '{"id": "1"}\n{"id": "2"}', '{"papers": []}'])
def test_a_corpus_json_of_the_users_is_kept(tmp_path, text):
    root = new_study(tmp_path)
    papers().head(20).write_parquet(root / "input.parquet")
    (root / "corpus.json").write_text(text)
    message = refusal(root, "ingest", root / "input.parquet")
    assert "Rename it" in message and "elete" not in message
    assert (root / "corpus.json").read_text() == text


def test_a_foreign_warehouse_is_left_alone(tmp_path):
    path = new_study(tmp_path) / "warehouse.duckdb"
    path.unlink()
    ask(path, "CREATE TABLE papers AS SELECT 1", read_only=False)
    for content in (path.read_bytes(), b"no database"):
        path.write_bytes(content)
        assert qf_rows(tmp_path, "sql", "FROM ledger")
        assert path.read_bytes() == content


def test_a_copied_warehouse_fails_until_mended_and_keeps_the_users_tables(empty, tmp_path):
    ask(empty / "warehouse.duckdb", "CREATE TABLE notes AS SELECT 7", read_only=False)
    copy = shutil.copytree(empty, tmp_path / "copy")
    (tmp_path / "link").symlink_to(copy)
    path = tmp_path / "link" / "warehouse.duckdb"
    with duckdb.connect() as both:
        both.execute(f"ATTACH '{empty}/warehouse.duckdb' AS a (READ_ONLY); ATTACH '{path}' AS b (READ_ONLY)")
        for view in ("ledger", "papers", "metrics"):
            with pytest.raises(duckdb.Error, match="copied study"):
                both.execute(f"SELECT count(*) FROM b.{view}").fetchall()
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        qf(copy, "sql", "SELECT 1")
    qf(copy, "sql", "SELECT 1")
    shutil.rmtree(empty)
    assert ask(path, "SELECT count(*), (FROM notes) FROM ledger") == [(1, 7)]


def test_old_parts_read_a_new_column_as_null(empty):
    old = pl.DataFrame({"hypothesis": ["H1"]})
    old.write_parquet(empty / "data/verdicts/all.parquet")
    old.clear().write_parquet(empty / "data/verdicts/_empty.parquet")
    (empty / "data/plans/_empty.parquet").write_text("damage")
    assert qf_rows(empty, "sql", "SELECT hypothesis, note FROM verdicts") == [{"hypothesis": "H1", "note": None}]
    assert column(empty, "SELECT count(*) FROM plans") == [0]


@pytest.mark.slow
def test_damaged_and_lost_results_are_made_again_but_records_stay(finished):
    data = finished / "data"
    (subfields,) = data.glob("version_subfields/0*")
    paths = [data / "metrics/all.parquet", data / "uptake/all.parquet", subfields]
    before = [pl.read_parquet(path) for path in paths]
    paths[0].write_text("damage")
    subfields.write_bytes(b"PAR1" + bytes(200) + subfields.read_bytes()[204:])
    for view in ("metrics", "paper_subfields"):
        assert "`qforecast run`" in refusal(finished, "sql", f"FROM {view}")
    qf(finished, "run")
    paths[1].unlink()
    qf(finished, "run")
    assert all(pl.read_parquet(path).equals(frame) for path, frame in zip(paths, before, strict=True))

    kept = [data / f"questions/{LAST},generated.parquet", *data.glob("paper_versions/0*")]
    for path in kept:
        path.write_text("damage")
    assert "Restore" in refusal(finished, "run")
    assert "Restore" in refusal(finished, "sql", "FROM questions")
    assert all(path.read_text() == "damage" for path in kept)


def test_damaged_work_before_a_seal_is_made_again(ingested):
    assert materialize(ingested, ["corpus", "embeddings"], FIRST).success
    for table in ("corpus", "lsa_terms", "embeddings"):
        next((ingested / "data" / table).glob("[!_]*")).write_text("damage")
    assert materialize(ingested, ["corpus", "embeddings"], FIRST).success
    assert column(ingested, "SELECT DISTINCT cutoff FROM corpus") == [FIRST]


@pytest.mark.slow
def test_pages_replace_only_their_own_kind(finished, tmp_path):
    for path in (finished / "report.html", tmp_path / "mine.html", tmp_path / "packet.html"):
        path.write_text("<!doctype html>mine")
    assert "not a qforecast report" in refusal(finished, "report")
    (finished / "report.html").rename(tmp_path / "moved.html")
    assert "not a qforecast report" in refusal(finished, "report", "--out", tmp_path / "mine.html")
    assert "not a qforecast packet" in refusal(finished, "packet", "--out", tmp_path)
    assert {path.read_text() for path in tmp_path.glob("*.html")} == {"<!doctype html>mine"}
    for _ in range(2):
        qf(finished, "report", "--out", tmp_path / "ours.html")
        qf(finished, "packet", "--out", tmp_path / "packet", "--size", 4)
        (tmp_path / "packet" / "sheet.csv").unlink()
        (finished / "data/validity/human_check.parquet").write_text("damage")


def test_a_name_that_promises_another_format_is_refused(empty, monkeypatch):
    monkeypatch.chdir(empty)
    before = set(empty.iterdir())
    assert "HTML" in refusal(empty, "report", "--out", "r.pdf")
    for command in (
        "export x.zip",
        "export x.CSV",
        "export x.db",
        "export x.tar.gz",
        "packet --out p.html",
        "init s.toml",
    ):
        assert "would be a folder" in refusal(empty, *command.split())
    for command in ("export timestamps", "export derived/x.duckdb", "packet --out data/labels"):
        assert "for itself" in refusal(empty, *command.split())
    assert set(empty.iterdir()) - {empty / "locks"} == before
