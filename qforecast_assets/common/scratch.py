"""A study's scratch results: quick to load, and safe to delete at any time."""

import io
import zipfile
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.files import lock, publishing

# Another release may compute a result differently.
RELEASE = version("qforecast")


def cached_frames(
    root: Path, name: str, inputs: object, compute: Callable[[], Sequence[pl.DataFrame]]
) -> list[pl.DataFrame]:
    """The frames last computed under this name, unless their inputs differ or the file is damaged."""
    path = root / "derived" / f"{name}.zip"
    wanted = digest_of([RELEASE, inputs]).encode()
    with lock(root / "locks" / f"derived-{name}.lock"):
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.comment == wanted:
                    return [pl.read_ipc(io.BytesIO(archive.read(member))) for member in archive.namelist()]
        except (FileNotFoundError, zipfile.BadZipFile):
            pass
        frames = list(compute())
        with publishing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.comment = wanted
            for number, frame in enumerate(frames):
                archive.writestr(f"{number}.arrow", frame.write_ipc(None).getbuffer())
        return frames
