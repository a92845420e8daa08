"""Finding damaged parts, and setting aside those that can be computed again."""

import logging
import uuid

import duckdb

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import signature
from qforecast_assets.common.scratch import read_stamp, write_stamp
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Store, table_of

RESULTS = [tables.METRICS, tables.UPTAKE, tables.AGREEMENT, tables.VERDICTS]
CHECKS = [tables.VALIDITY, tables.PLANS]

log = logging.getLogger("qforecast")


def replaceable_parts(store: Store) -> list[str]:
    frozen = store.ledger.frozen_parts()
    computed = [table for table in tables.TABLES.values() if table not in tables.RECORDS]
    return [part for table in computed for part in store.parts(table) if part not in frozen]


def is_damaged(store: Store, part: str) -> bool:
    """Reads all of it, since a sound footer says nothing of the pages."""
    try:
        rows = store.read_parts(table_of(part), [part])
        return len(rows) > 0 and not any(rows[name].count() for name in table_of(part).columns)
    except duckdb.InterruptException, duckdb.OutOfMemoryException:
        raise
    except QforecastError, duckdb.Error:
        return store.path(part).exists()


def set_aside_damaged(store: Store) -> list[str]:
    """Renames them, so that they count as not yet made. A part is read again only once it has changed."""
    root = store.folder.parent
    sound = set(read_stamp(root, "parts").split())
    signatures = {part: signature(store.path(part)) for part in replaceable_parts(store)}
    suspects = [part for part in signatures if signatures[part] not in sound and is_damaged(store, part)]
    for part in suspects:
        # Another process may have made or sealed it meanwhile.
        with store.ledger.lock():
            if part in replaceable_parts(store) and is_damaged(store, part):
                aside = store.path(part).with_suffix(f".{uuid.uuid4().hex[:8]}.damaged")
                store.path(part).rename(aside)
                log.warning("data/%s.parquet is damaged. It is set aside as %s, to be made again.", part, aside.name)
    write_stamp(root, "parts", "\n".join(signatures[part] for part in signatures if part not in suspects))
    return suspects
