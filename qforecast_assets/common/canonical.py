"""The bytes that digests are taken over. docs/seals.md specifies them; they must never change."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import date


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no canonical form")


canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_plain).encode


def canonical_rows(rows: Iterable[Mapping[str, object]]) -> bytes:
    """Sorted JSON Lines. Nulls are left out, so a column added later changes no digest."""
    lines = (canonical_json({name: cell for name, cell in row.items() if cell is not None}) for row in rows)
    return "".join(f"{line}\n" for line in sorted(lines)).encode()


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(value: object) -> str:
    return sha256(canonical_json(value).encode())
