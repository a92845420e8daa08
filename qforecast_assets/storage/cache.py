"""The cache that studies share: embeddings, model replies and other things slow or costly to get."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from qforecast_assets.errors import QforecastError
from qforecast_assets.storage.files import lock

log = logging.getLogger("qforecast")
KEYS_PER_QUERY = 20_000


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

    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        try:
            with self._open() as database:
                for start in range(0, len(keys), KEYS_PER_QUERY):
                    some = keys[start : start + KEYS_PER_QUERY]
                    marks = ",".join("?" * len(some))
                    rows = database.execute(f"SELECT * FROM entries WHERE key IN ({marks})", some)
                    found |= {
                        key: value
                        for key, value, crc in rows
                        if isinstance(value, bytes) and zlib.crc32(value) == crc
                    }
        except sqlite3.DatabaseError:
            log.warning("The cache file %s is damaged. It is set aside and will be filled again.", self.path)
            self.path.replace(self.path.with_suffix(".damaged"))
            return {}
        return found

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        with self._open() as database:
            rows = [(key, value, zlib.crc32(value)) for key, value in entries.items()]
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})
