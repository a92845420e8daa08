"""Tables as folders of Parquet parts, written and read through DuckDB."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote

import duckdb
import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.canonical_rows import canonical_rows
from qforecast_assets.common.errors import DiskFullError, NotYetError, QforecastError
from qforecast_assets.common.files import publishing, signature
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.storage.tables import RECORDS, TABLES, Table

Key = Sequence[object]
Parts = Sequence[tuple[Table, Key]]
SMALL_BYTES = 200_000
# Nothing is fetched, spilled beside the user's files, or served from a stale file cache.
DUCKDB_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "enable_external_file_cache": False,
    "temp_directory": "",
}


def part_name(table: Table, key: Key) -> str:
    return f"{table.name}/" + ",".join(quote(str(piece), safe="@") for piece in key)


def table_of(part: str) -> Table:
    return TABLES[part.partition("/")[0]]


def digest_frame(frame: pl.DataFrame) -> str:
    return sha256(canonical_rows(frame))


@dataclass
class Seen:
    """What this process has already learnt of a file."""

    frame: pl.DataFrame | None = None
    digest: str | None = None


@lru_cache(maxsize=2048)
def seen_of(path: Path, signature: str) -> Seen:
    return Seen()


class Store:
    def __init__(self, folder: Path, ledger: Ledger, connection: duckdb.DuckDBPyConnection | None) -> None:
        self.folder = folder
        self.ledger = ledger
        self._created: list[Path] = []
        self._connection = connection

    @cached_property
    def connection(self) -> duckdb.DuckDBPyConnection:
        return self._connection or duckdb.connect(config=DUCKDB_CONFIG)

    def path(self, part: str) -> Path:
        return self.folder / f"{part}.parquet"

    def parts(self, table: Table) -> list[str]:
        return sorted(f"{table.name}/{path.stem}" for path in (self.folder / table.name).glob("[!_]*.parquet"))

    def parts_under(self, table: Table, keys: Iterable[Key]) -> list[str]:
        """Those whose keys begin with one of these."""
        starts = tuple(f"{part_name(table, key)}," for key in keys)
        return [part for part in self.parts(table) if f"{part},".startswith(starts)]

    def has(self, table: Table, key: Key) -> bool:
        return self.path(part_name(table, key)).exists()

    def is_frozen(self, table: Table, key: Key) -> bool:
        return part_name(table, key) in self.ledger.frozen_parts()

    def query(self, table: Table, parts: Sequence[str], sql: str, **frames: pl.DataFrame) -> pl.DataFrame:
        """Run SQL in which `stored` stands for the given parts."""
        paths = [glob.escape(str(self.path(part))) for part in parts]
        # A column that a part was written without reads as null.
        source = "no_rows"
        if parts:
            source += " UNION ALL BY NAME FROM read_parquet($paths, hive_partitioning = false, union_by_name = true)"
        with self.connection.cursor() as cursor:
            for name, frame in (frames | {"no_rows": table.empty()}).items():
                cursor.register(name, frame)
            try:
                statement = f"WITH stored AS NOT MATERIALIZED (FROM {source}) {sql}"
                return cursor.sql(statement, params={"paths": paths} if parts else None).pl()
            except (duckdb.IOException, duckdb.InvalidInputException) as error:
                for_good = table in RECORDS or set(parts) & set(self.ledger.frozen_parts())
                remedy = "Restore it from a copy." if for_good else "`qforecast run` makes it again."
                cause = str(error).splitlines()[0]
                raise QforecastError(f"Table {table.name} cannot be read ({cause}). {remedy}") from None

    def read_parts(self, table: Table, parts: Sequence[str]) -> pl.DataFrame:
        """A run reads the same small parts hundreds of times, so one is kept for as long as its file is unchanged."""
        if len(parts) != 1 or not self.is_small(parts[0]):
            return self.query(table, parts, "FROM stored")
        seen = self.seen(parts[0])
        if seen.frame is None:
            seen.frame = self.query(table, parts, "FROM stored")
        return seen.frame.clone()

    def is_small(self, part: str) -> bool:
        return self.path(part).exists() and self.path(part).stat().st_size <= SMALL_BYTES

    def seen(self, part: str) -> Seen:
        return seen_of(self.path(part), signature(self.path(part)))

    def read_all(self, table: Table) -> pl.DataFrame:
        return self.read_parts(table, self.parts(table))

    def read(self, table: Table, key: Key) -> pl.DataFrame:
        if not self.has(table, key):
            raise NotYetError(
                f"There is no {table.name} table for {' '.join(map(str, key))} yet. "
                "Materialise the assets before this one first, or use `qforecast run`."
            )
        return self.read_parts(table, [part_name(table, key)])

    def read_frozen(self, part: str) -> pl.DataFrame:
        """A part that the ledger names, refused unless it still matches its digest (rule 3)."""
        table, present = table_of(part), self.path(part).exists()
        seen, frame = self.seen(part), self.read_parts(table, [part] if present else [])
        # The file may have been replaced between those two reads.
        if seen.digest is None or seen is not self.seen(part):
            seen.digest = digest_frame(frame)
        if not present or seen.digest != self.ledger.frozen_parts()[part]:
            fault = "does not match its digest in the ledger" if present else "is missing"
            raise QforecastError(f"Table {table.name} {fault}: data/{part}.parquet. Restore it from a copy.")
        return frame

    def write(
        self, table: Table, key: Key, frame: pl.DataFrame, outdates: Sequence[Table] = (), **constants: object
    ) -> pl.DataFrame:
        """Publish one part by rename, unless it is unchanged. Parts that the ledger names are write-once.

        A change first removes the unsealed parts of `outdates` under the same key, which were derived
        from the old content. So a seal can never mix two generations of work.
        """
        part, frame = part_name(table, key), table.conform(frame, **constants)
        if self.has(table, key) and self.read_parts(table, [part]).equals(frame):
            return frame
        with self.ledger.lock():
            frozen = self.ledger.frozen_parts()
            if part in frozen:
                raise QforecastError(f"Table {table.name} is sealed for {key[0]} and cannot be rewritten.")
            for derived in outdates:
                for stale in self.parts_under(derived, [key]):
                    if stale not in frozen:
                        self.path(stale).unlink()
            self.write_file(self.path(part), frame)
            self._created.append(self.path(part))
        return frame

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A ledger transaction that also removes the parts written in it, if it is refused part of the way."""
        with self.ledger.lock():
            self._created = []
            try:
                with self.ledger.transaction():
                    yield
            except QforecastError:
                for path in self._created:
                    path.unlink(missing_ok=True)
                raise

    def write_file(self, path: Path, frame: pl.DataFrame) -> None:
        with publishing(path) as scratch, self.connection.cursor() as cursor:
            cursor.register("frame", frame)
            try:
                cursor.execute("COPY frame TO ? (FORMAT parquet, COMPRESSION zstd)", [str(scratch)])
            except duckdb.IOException as error:
                if not os.access(path.parent, os.W_OK):
                    raise QforecastError(f"{path.parent} cannot be written to.") from None
                raise DiskFullError from error
