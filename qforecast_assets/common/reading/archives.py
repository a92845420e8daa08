"""The files in a folder or a zip."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.decoding import too_large

MAX_UNPACKED_BYTES = 50_000_000_000
MAX_FILES = 100_000
# Exports pack to between a third and a twentieth of their size.
MAX_RATIO, SMALL_BYTES = 100, 20_000_000


@dataclass(frozen=True)
class Member:
    # For a file in a zip, as if the zip were a folder.
    path: Path
    open: Callable[[], AbstractContextManager[Path]]
    saved: date


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def is_clutter(name: PurePosixPath | Path) -> bool:
    """What operating systems and editors leave behind."""
    return any(part.startswith(("__MACOSX", "~$", ".")) and part != ".." for part in name.parts)


def members(path: Path, scratch: Path) -> Iterator[Member]:
    """In the order of their names. A zip's files are unpacked under `scratch`, one at a time."""
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and not is_clutter(file.relative_to(path)):
                yield from members(file, scratch)
    elif is_zip(path):
        yield from zip_members(path, scratch)
    else:
        yield Member(path, lambda: nullcontext(path), day_saved(path))


def zip_members(path: Path, scratch: Path) -> Iterator[Member]:
    with naming_zip_faults(path):
        archive = zipfile.ZipFile(path)
    with archive:
        entries = [e for e in archive.infolist() if not e.is_dir() and not is_clutter(PurePosixPath(e.filename))]
        # No entry can give more than the size that it declares.
        size = sum(entry.file_size for entry in entries)
        if size > MAX_UNPACKED_BYTES:
            raise too_large(path, MAX_UNPACKED_BYTES)
        if size > max(SMALL_BYTES, MAX_RATIO * path.stat().st_size):
            raise QforecastError(f"{path} unpacks to over {MAX_RATIO} times its size. If you trust it, unpack it.")
        if len(entries) > MAX_FILES:
            raise QforecastError(f"{path} holds more than the limit of {MAX_FILES:,} files. Split it.")
        for entry in sorted(entries, key=lambda entry: entry.filename):
            shown = path / entry.filename.lstrip("/")
            yield Member(shown, partial(unpacked, archive, entry, shown, scratch), day_packed(entry, path))


def day_saved(path: Path) -> date:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).date()


def day_packed(entry: zipfile.ZipInfo, archive: Path) -> date:
    try:
        return date(*entry.date_time[:3])
    except ValueError:
        return day_saved(archive)


@contextmanager
def naming_zip_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise QforecastError(f"{path} is cut short or damaged: {error}. Download it again.") from None
    except RuntimeError:
        raise QforecastError(f"{path} is encrypted, or packed by a rare method. Unpack it first.") from None


@contextmanager
def unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, shown: Path, scratch: Path) -> Iterator[Path]:
    scratch.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, prefix="unpacked-") as folder:
        # Only the ending is taken from the entry, so that its name cannot lead out of the folder.
        copy = Path(folder, "file" + "".join(shown.suffixes[-2:])[-30:])
        with naming_zip_faults(shown), archive.open(entry) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except QforecastError as error:
            error.args = (str(error).replace(str(copy), str(shown)),)
            raise
