"""Files appear whole or not at all, and locks die with their process."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` by rename if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    with publishing(path) as scratch:
        scratch.write_bytes(content)


def lock(path: Path) -> FileLock:
    """A lock across processes, which the thread that holds it may take again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path, is_singleton=True)


def signature(path: Path) -> str:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return "missing"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
