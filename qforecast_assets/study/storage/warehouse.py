"""DuckDB views over the Parquet tables. Readers of warehouse.duckdb never block a run."""

import glob
import logging
import os
import re
from pathlib import Path

import duckdb
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import publishing, signature
from qforecast_assets.common.scratch import read_stamp, write_stamp
from qforecast_assets.study.storage.damage import CHECKS, is_damaged, replaceable_parts
from qforecast_assets.study.storage.ownership import holds_schema
from qforecast_assets.study.storage.read_only import require_reading
from qforecast_assets.study.storage.store import DUCKDB_CONFIG, Store, table_of
from qforecast_assets.study.storage.tables import TABLES

VIEWS = Path(__file__).parent / "sql"
# DuckDB 2 writes files that 1.x cannot open, unless it is told otherwise.
STORAGE_VERSION = "v1.0.0"

log = logging.getLogger("qforecast")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def home_statements(path: Path) -> list[str]:
    """`stored.home` is true in the file at this path, and an error in a copy, which would read the original's data."""
    home = literal(str(path.resolve()))
    message = literal(
        f"The views of {path} are open in a copy of that file. "
        'Run `qforecast sql "SELECT 1"` in the copied study while its warehouse is closed, or use `qforecast export`.'
    )
    # CASE, because 1.x cannot read an `if` that DuckDB 2 has stored.
    # A view cannot ask which database it is in. The comment finds it, even with the original attached beside it.
    return [
        "CREATE VIEW stored.home AS "
        f"SELECT CASE WHEN bool_and(path = {home}) THEN true ELSE error({message}) END AS here "
        f"FROM duckdb_databases() SEMI JOIN (FROM duckdb_views() WHERE comment = {home}) USING (database_oid);",
        f"COMMENT ON VIEW stored.home IS {home};",
    ]


def view_statements(root: Path, file: Path | None = None, deferred: bool = True) -> str:
    """Schema `stored` has one view per table; the files in sql/ build on it. Views for a file work only there.

    Deferred views are bound when read, so a damaged part fails only the queries that need it. 1.x cannot read them.
    """
    folder, guard = glob.escape(str(root)), " WHERE (FROM stored.home)" if file else ""
    views = {}
    for name in TABLES:
        # The seed comes first and fixes the order of the columns: 1.x refuses a view whose columns have changed.
        files = ", ".join(literal(f"{folder}/data/{name}/{part}.parquet") for part in ("_empty", "*"))
        views[name] = f"FROM read_parquet([{files}], hive_partitioning = false, union_by_name = true)"
    for name in ("ledger", "spend"):
        lines = literal(f"{folder}/{name}.jsonl")
        views[name] = f"SELECT string_split(content, chr(10)) AS lines FROM read_text({lines})"
    statements = [
        *(home_statements(file) if file else []),
        *(f"CREATE VIEW stored.{name} AS {query}{guard};" for name, query in views.items()),
        *(path.read_text(encoding="utf-8") for path in sorted(VIEWS.glob("*.sql"))),
    ]
    creation = r"CREATE OR REPLACE VIEW \1" + (" WITH (defer_binding) AS" if deferred else " AS")
    return "CREATE SCHEMA IF NOT EXISTS stored;\n" + re.sub(
        r"(?m)^CREATE VIEW (\S+) AS", creation, "\n".join(statements)
    )


def refresh_seeds(store: Store) -> None:
    """A view over a folder without files is an error. The empty seed also gives it the columns that old parts lack."""
    for table in TABLES.values():
        seed = store.folder / table.name / "_empty.parquet"
        if not holds_schema(seed, table.schema):
            store.write_file(seed, table.empty())


def is_our_warehouse(path: Path) -> bool:
    with duckdb.connect(path, read_only=True, config=DUCKDB_CONFIG) as warehouse:
        views = warehouse.execute("SELECT view_name FROM duckdb_views() WHERE schema_name = 'stored'").fetchall()
    return {("ledger",), ("paper_versions",)} <= set(views)


def attach_new(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    connection.execute(f"ATTACH {literal(str(path))} AS {name} (TYPE duckdb, STORAGE_VERSION '{STORAGE_VERSION}')")


def write_views(warehouse: duckdb.DuckDBPyConnection, path: Path) -> bool:
    """False if a damaged part kept them from being bound, so that only DuckDB 2 can read them for now."""
    try:
        warehouse.execute(f"BEGIN; {view_statements(path.parent, path, deferred=False)} COMMIT;")
    except duckdb.InterruptException:
        raise
    except duckdb.Error:
        warehouse.execute(f"ROLLBACK; BEGIN; {view_statements(path.parent, path)} COMMIT;")
        return False
    return True


def write_anew(connection: duckdb.DuckDBPyConnection, path: Path, copy_of: str | None = None) -> bool:
    with publishing(path.resolve()) as scratch:
        attach_new(connection, scratch, "fresh")
        try:
            if copy_of:
                connection.execute(f"CHECKPOINT {copy_of}; COPY FROM DATABASE {copy_of} TO fresh")
            return write_views(connection.execute("USE fresh"), path)
        finally:
            connection.execute("USE memory; DETACH fresh")


def update_warehouse(connection: duckdb.DuckDBPyConnection, path: Path) -> bool:
    """A file cannot go back to an earlier storage version, so a later one is copied, with the user's own tables."""
    connection.execute(f"ATTACH {literal(str(path))} AS ours (TYPE duckdb)")
    stored_as = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'ours'"
    if connection.execute(stored_as).fetchall() != [(f"{STORAGE_VERSION}+",)]:
        try:
            return write_anew(connection, path, copy_of="ours")
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            cause = str(error).partition("\n")[0]
            log.warning("%s cannot be rewritten for DuckDB 1.x, and keeps its format: %s", path, cause)
    return write_views(connection.execute("USE ours"), path)


def refresh_warehouse(store: Store) -> None:
    """Rebuild the views if the study is new or has moved, or if they have changed. All else in the file stays."""
    root = store.folder.parent
    path = root / "warehouse.duckdb"
    design = [view_statements(root, path, deferred=False), [str(table.schema) for table in TABLES.values()]]
    refresh_seeds(store)
    (root / "spend.jsonl").touch()
    if read_stamp(root, "warehouse") == digest_of([design, signature(path)]):
        return
    with duckdb.connect(config=DUCKDB_CONFIG) as connection:
        if not os.path.lexists(path):
            done = write_anew(connection, path)
        else:
            try:
                if is_our_warehouse(path):
                    done = update_warehouse(connection, path)
                else:
                    log.warning("%s is not qforecast's, and is left alone. Move it to get the views there.", path)
                    done = True
            except duckdb.InterruptException:
                raise
            except duckdb.Error:
                # It is held open, or is no database. No run needs it, and the next command tries again.
                done = False
    if done:
        write_stamp(root, "warehouse", digest_of([design, signature(path)]))


def connect_to_views(store: Store) -> duckdb.DuckDBPyConnection:
    """A private catalogue, which works whoever holds warehouse.duckdb open."""
    refresh_warehouse(store)
    connection = duckdb.connect(config=DUCKDB_CONFIG)
    connection.execute(view_statements(store.folder.parent))
    return connection


def remedy_for(part: str, replaceable: list[str]) -> str:
    if part not in replaceable:
        return "Restore it from a copy."
    if table_of(part) in CHECKS:
        return "`qforecast run` sets it aside, and `qforecast report` makes it again."
    return "`qforecast run` sets it aside, and makes again what the study needs."


def query_failure(store: Store, error: duckdb.Error) -> QforecastError:
    """DuckDB does not always name the file that it could not read, so the parts are looked at."""
    cause = " ".join(str(error).splitlines()[:2])
    mistakes = duckdb.ParserException, duckdb.CatalogException, duckdb.BinderException, duckdb.ConversionException
    if not isinstance(error, mistakes):
        replaceable = replaceable_parts(store)
        named = [part for table in TABLES.values() for part in store.parts(table) if f"/{part}.parquet" in cause]
        for part in named or replaceable:
            if is_damaged(store, part):
                return QforecastError(f"{cause}\ndata/{part}.parquet is damaged. {remedy_for(part, replaceable)}")
    return QforecastError(cause)


def query_warehouse(store: Store, sql: str) -> pl.DataFrame:
    with connect_to_views(store) as connection:
        try:
            require_reading(connection, sql)
            return connection.sql(sql).pl()
        except duckdb.Error as error:
            raise query_failure(store, error) from None


def export_warehouse(store: Store, path: Path) -> None:
    """Every view as a table in one file that needs nothing else."""
    with publishing(path) as scratch, connect_to_views(store) as connection:
        views = connection.execute(
            "SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal"
        ).fetchall()
        attach_new(connection, scratch, "exported")
        for (view,) in views:
            try:
                connection.execute(f"CREATE TABLE exported.{view} AS FROM {view}")
            except duckdb.Error as error:
                raise query_failure(store, error) from None
        connection.execute("DETACH exported")
