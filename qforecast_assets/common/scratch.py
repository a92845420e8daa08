"""A study's scratch results: quick to load, and safe to delete at any time."""

import io
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.files import lock, publishing


def source_digest(package: Path) -> str:
    """Covers the names and contents of its files, except bytecode and hidden files, which editors leave."""
    # In a clone, the folder of SQL is a link.
    folders = os.walk(package, followlinks=True)
    paths = [Path(folder, name) for folder, _, names in folders if "__pycache__" not in folder for name in names]
    shown = [path for path in paths if not path.name.startswith(".")]
    return digest_of({str(path.relative_to(package)): sha256(path.read_bytes()) for path in shown})


# Taken on import, so that a process does not credit its results to edits made while it runs.
_CODE_DIGEST = source_digest(Path(__file__).parents[1])


def code_digest() -> str:
    """Changes with any of the package's source or data files, since results may change with them."""
    return _CODE_DIGEST


def cached_frames(
    root: Path, name: str, inputs: object, compute: Callable[[], Sequence[pl.DataFrame]]
) -> list[pl.DataFrame]:
    """The frames last computed under this name, unless the inputs or the code differ or the file is damaged."""
    path = root / "derived" / f"{name}.zip"
    wanted = digest_of([code_digest(), inputs])

    def label(members: list[str]) -> bytes:
        # Checksums cover each frame, but not the list of them.
        return digest_of([wanted, members]).encode()

    with lock(root / "locks" / f"derived-{name}.lock"):
        # zipfile raises errors of many kinds on a damaged file.
        with suppress(Exception), zipfile.ZipFile(path) as archive:
            if archive.comment == label(archive.namelist()):
                return [pl.read_ipc(io.BytesIO(archive.read(member))) for member in archive.namelist()]
        frames = list(compute())
        with publishing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for number, frame in enumerate(frames):
                archive.writestr(f"{number}.arrow", frame.write_ipc(None).getbuffer())
            archive.comment = label(archive.namelist())
        return frames
