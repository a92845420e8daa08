"""Frames in one labelled, checksummed file. A large one is mapped into memory, so only what is used gets read."""

import io
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.files import publishing, signature, write_atomically

LARGE_BYTES = 10_000_000


def member_name(label: str, number: int, count: int, content: memoryview) -> str:
    return digest_of([label, number, count]) + f"-{zlib.crc32(content)}"


def stamp_of(path: Path, label: str) -> tuple[Path, bytes]:
    """Where it is noted that a large file was found sound, and the note."""
    return path.with_suffix(".stamp"), f"{label} {signature(path)}".encode()


def write_frames(path: Path, label: str, frames: Sequence[pl.DataFrame]) -> None:
    # tar aligns its members, as Arrow needs them to be, and a single batch makes each column one array.
    with publishing(path) as scratch, tarfile.TarFile(scratch, "w", copybufsize=2**20) as archive:
        for number, frame in enumerate(frames):
            content = io.BytesIO()
            frame.rechunk().write_ipc(content, record_batch_size=len(frame) + 1)
            member = tarfile.TarInfo(member_name(label, number, len(frames), content.getbuffer()))
            member.size = content.getbuffer().nbytes
            content.seek(0)
            archive.addfile(member, content)
    if path.stat().st_size >= LARGE_BYTES:
        write_atomically(*stamp_of(path, label))


def read_frames(path: Path, label: str) -> list[pl.DataFrame] | None:
    """None if the file is missing, damaged or has another label. A large one is checked only if it has changed."""
    try:
        with tarfile.open(path, "r:") as archive:
            members = archive.getmembers()
    except FileNotFoundError, tarfile.TarError:
        return None
    is_large, (stamp, note) = path.stat().st_size >= LARGE_BYTES, stamp_of(path, label)
    whole = pa.memory_map(str(path)).read_buffer() if is_large else pa.py_buffer(path.read_bytes())
    contents = [whole[member.offset_data : member.offset_data + member.size] for member in members]
    if not (is_large and stamp.exists() and stamp.read_bytes() == note):
        names = (member_name(label, number, len(members), memoryview(part)) for number, part in enumerate(contents))
        if not members or any(member.name != name for member, name in zip(members, names, strict=True)):
            return None
        if is_large:
            write_atomically(stamp, note)
    return [pl.DataFrame(pa.ipc.open_file(content).read_all()) for content in contents]
