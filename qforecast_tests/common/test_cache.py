import sqlite3
import zlib
from contextlib import closing

import pytest

from qforecast_assets.common.cache import Cache, cache_folder
from qforecast_assets.common.errors import QforecastError

ENTRIES = {"1501.00001": b"one", "1501.00002": b"two", "1501.00003": b"three"}


def test_entries_of_earlier_releases_are_read():
    with closing(sqlite3.connect(cache_folder() / "replies.sqlite")) as database, database:
        database.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, value, crc)")
        database.execute("INSERT INTO entries VALUES ('prompt', ?, ?)", [b"paid", zlib.crc32(b"paid")])
    assert Cache("replies").get_many(["prompt", "other"]) == {"prompt": b"paid"}
    assert Cache("replies").present(["prompt", "other"]) == {"prompt"}


@pytest.mark.parametrize("flip", [1, 255])
def test_no_damaged_byte_gives_a_wrong_value(flip):
    cache = Cache("replies")
    cache.put_many(ENTRIES)
    whole = cache.path.read_bytes()
    for place in (place for place, byte in enumerate(whole) if byte):
        cache.path.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
        assert cache.get_many(list(ENTRIES)).items() <= ENTRIES.items(), place


def test_a_reply_is_kept_though_the_file_was_damaged_while_it_was_awaited():
    cache = Cache("replies")
    cache.path.write_bytes(b"not a database" * 100)
    cache.put("prompt", b"paid")
    assert cache.get_many(["prompt"]) == {"prompt": b"paid"}


def test_a_full_disk_is_not_taken_for_damage(monkeypatch):
    cache, connect = Cache("replies"), sqlite3.connect
    cache.put_many(ENTRIES)

    def connect_without_room(path):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 3")
        return database

    monkeypatch.setattr(sqlite3, "connect", connect_without_room)
    with pytest.raises(QforecastError, match="disk is full"):
        cache.put("large", bytes(100_000))
    assert cache.get_many(list(ENTRIES)) == ENTRIES
