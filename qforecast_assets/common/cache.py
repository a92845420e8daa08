"""The cache that studies share: embeddings, model replies and other things slow or costly to get."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import lock

log = logging.getLogger("qforecast")
# The statements are fixed, so a plain error means that the table's definition is damaged.
SIGNS_OF_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qforecast"
    return Path(os.environ.get("QFORECAST_CACHE") or default).expanduser().resolve()


class Cache:
    """Bytes by key, in one SQLite file. An entry that fails its checksum counts as absent."""

    def __init__(self, name: str) -> None:
        self.path = cache_folder() / f"{quote(name, safe='')}.sqlite"

    def _transact[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(self.path)) as database, database:
            # A damaged key must not keep the other entries from being read.
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value, crc)")
            return work(database)

    def _use[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        with lock(self.path.with_suffix(".lock")):
            try:
                return self._transact(work)
            except sqlite3.DatabaseError as error:
                if not getattr(error, "sqlite_errorname", "").startswith(SIGNS_OF_DAMAGE):
                    raise QforecastError(
                        f"The cache {self.path} cannot be used: {error}. Free space, or set QFORECAST_CACHE."
                    ) from None
            except UnicodeDecodeError:
                pass  # SQLite's complaint quotes the damaged bytes.
            log.warning("The cache file %s is damaged. It is set aside and will be filled again.", self.path)
            self.path.replace(self.path.with_suffix(".damaged"))
            return self._transact(work)

    def _select(self, query: str, keys: Sequence[str]) -> list[Any]:
        return self._use(lambda database: database.execute(query, [json.dumps(keys)]).fetchall())

    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        # A key is in both the index and the row. If they differ, one is damaged and the value is another key's.
        query = """
            SELECT listed.key, stored.key, stored.value, stored.crc
            FROM entries AS listed JOIN entries AS stored ON stored.rowid = listed.rowid
            WHERE listed.key IN (SELECT value FROM json_each(?))
        """
        return {
            key: value
            for key, stored_key, value, crc in self._select(query, keys)
            if key == stored_key and isinstance(value, bytes) and zlib.crc32(value) == crc
        }

    def present(self, keys: Sequence[str]) -> set[str]:
        """Without reading or checking the values."""
        query = "SELECT key FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        return {key for (key,) in self._select(query, keys)}

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        rows = [(key, value, zlib.crc32(value)) for key, value in entries.items()]
        self._use(lambda database: database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows))

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})
