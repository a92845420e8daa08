"""The cache that studies share: embeddings, model replies and other things slow or costly to get."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import lock

log = logging.getLogger("qforecast")


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qforecast"
    return Path(os.environ.get("QFORECAST_CACHE") or default).expanduser().resolve()


class Cache:
    """Bytes by key, in one SQLite file. An entry that fails its checksum counts as absent."""

    def __init__(self, name: str) -> None:
        self.path = cache_folder() / f"{quote(name, safe='')}.sqlite"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with lock(self.path.with_suffix(".lock")), closing(sqlite3.connect(self.path)) as database:
            try:
                with database:
                    database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value, crc)")
                    yield database
            except sqlite3.OperationalError as error:
                raise QforecastError(
                    f"The cache {self.path} cannot be used: {error}. Free space, or set QFORECAST_CACHE."
                ) from None

    def _select(self, columns: str, keys: Sequence[str]) -> list[Any]:
        try:
            with self._open() as database:
                query = f"SELECT {columns} FROM entries WHERE key IN (SELECT value FROM json_each(?))"
                return database.execute(query, [json.dumps(keys)]).fetchall()
        except sqlite3.DatabaseError:
            log.warning("The cache file %s is damaged. It is set aside and will be filled again.", self.path)
            self.path.replace(self.path.with_suffix(".damaged"))
            return []

    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        rows = self._select("key, value, crc", keys)
        return {key: value for key, value, crc in rows if isinstance(value, bytes) and zlib.crc32(value) == crc}

    def present(self, keys: Sequence[str]) -> set[str]:
        """Without reading or checking the values."""
        return {key for (key,) in self._select("key", keys)}

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        with self._open() as database:
            rows = [(key, value, zlib.crc32(value)) for key, value in entries.items()]
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})
