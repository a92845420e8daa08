"""DuckDB views over the Parquet tables. Readers of warehouse.duckdb never block a run."""

import glob
from pathlib import Path

import duckdb
import polars as pl

from qforecast_assets.errors import QforecastError
from qforecast_assets.storage.canonical import digest_of
from qforecast_assets.storage.files import publishing, write_atomically
from qforecast_assets.storage.store import DUCKDB_CONFIG, Store
from qforecast_assets.storage.tables import TABLES

VIEWS = Path(__file__).parent / "sql"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def view_statements(root: Path) -> str:
    """Schema `stored` has one view per table; the files in sql/ build on it."""
    folder = glob.escape(str(root))
    statements = ["CREATE SCHEMA stored;"]
    for name in TABLES:
        files = literal(f"{folder}/data/{name}/*.parquet")
        statements.append(f"CREATE VIEW stored.{name} AS FROM read_parquet({files}, hive_partitioning = false);")
    for name in ("ledger", "spend"):
        file = literal(f"{folder}/{name}.jsonl")
        statements.append(
            f"CREATE VIEW stored.{name} AS SELECT string_split(content, chr(10)) AS lines FROM read_text({file});"
        )
    statements += [path.read_text(encoding="utf-8") for path in sorted(VIEWS.glob("*.sql"))]
    return "\n".join(statements)


def refresh_warehouse(store: Store) -> None:
    """Rebuild the views if the study is new or has moved, or if they have changed."""
    root = store.folder.parent
    statements, stamp = view_statements(root), root / "derived" / "warehouse.stamp"
    wanted = digest_of(statements).encode()
    for table in TABLES.values():
        # A view over a folder without files is an error.
        if not (seed := store.folder / table.name / "_empty.parquet").exists():
            store.write_file(seed, table.empty())
    (root / "spend.jsonl").touch()
    if (root / "warehouse.duckdb").exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    with publishing(root / "warehouse.duckdb") as scratch, duckdb.connect(scratch) as warehouse:
        warehouse.execute(statements)
    write_atomically(stamp, wanted)


def connect_to_views(store: Store) -> duckdb.DuckDBPyConnection:
    """A private catalogue, which works whoever holds warehouse.duckdb open."""
    refresh_warehouse(store)
    connection = duckdb.connect(config=DUCKDB_CONFIG)
    connection.execute(view_statements(store.folder.parent))
    return connection


def query_warehouse(store: Store, sql: str) -> pl.DataFrame:
    with connect_to_views(store) as connection:
        try:
            result = connection.sql(sql)
            return pl.DataFrame() if result is None else result.pl()
        except duckdb.Error as error:
            raise QforecastError(" ".join(str(error).splitlines()[:2])) from None


def export_warehouse(store: Store, path: Path) -> None:
    """Every view as a table in one file that needs nothing else."""
    with publishing(path) as scratch, connect_to_views(store) as connection:
        views = connection.execute(
            "SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal"
        ).fetchall()
        connection.execute(f"ATTACH {literal(str(scratch))} AS exported (TYPE duckdb)")
        for (view,) in views:
            connection.execute(f"CREATE TABLE exported.{view} AS FROM {view}")
        connection.execute("DETACH exported")
