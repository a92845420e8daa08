"""The bytes that digests are taken over. docs/seals.md specifies them; they must never change."""

import hashlib
import json
from datetime import date


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} has no canonical form")


canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_plain).encode


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(value: object) -> str:
    return sha256(canonical_json(value).encode())
