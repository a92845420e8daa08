"""A study's scratch results: quick to load, and safe to delete at any time."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.files import lock, write_atomically
from qforecast_assets.common.frame_files import read_frames, write_frames

Frames = Sequence[pl.DataFrame]
# May keep a named result for as long as the papers behind it stay the same.
Keep = Callable[[str, Callable[[], Frames]], Frames]


def compute_now(name: str, compute: Callable[[], Frames]) -> Frames:
    return compute()


def kept_array(keep: Keep, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Flattened and read-only."""
    return keep(name, lambda: [pl.DataFrame({"value": compute().ravel()})])[0]["value"].to_numpy()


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


def read_stamp(root: Path, name: str) -> str:
    """A note of what some work was last done on. Empty if there is none."""
    path = root / "derived" / f"{name}.stamp"
    return path.read_text("utf-8", errors="replace") if path.exists() else ""


def write_stamp(root: Path, name: str, text: str) -> None:
    write_atomically(root / "derived" / f"{name}.stamp", text.encode())


def cached_frames(root: Path, name: str, inputs: object, compute: Callable[[], Frames]) -> list[pl.DataFrame]:
    """The frames last computed under this name, unless the inputs or the code differ or the file is damaged."""
    path, label = root / "derived" / f"{name}.tar", digest_of([code_digest(), inputs])
    with lock(root / "locks" / f"derived-{name}.lock"):
        if (frames := read_frames(path, label)) is None:
            write_frames(path, label, frames := list(compute()))
            # Fresh frames may hold on to all of a larger one that they were taken from.
            frames = read_frames(path, label) or frames
        return frames


def cached_rows(
    root: Path, name: str, inputs: object, keys: pl.DataFrame, compute: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """The rows that `compute` makes for these keys, in no order. It is given only keys that it has not had before."""
    path, label = root / "derived" / f"{name}.tar", digest_of([code_digest(), inputs])
    with lock(root / "locks" / f"derived-{name}.lock"):
        done, *rows = read_frames(path, label) or [keys.clear()]
        new = keys.join(done, on=keys.columns, how="anti").unique(maintain_order=True)
        if len(new) or not rows:
            rows = [pl.concat([*rows, compute(new)])]
            write_frames(path, label, [pl.concat([done, new]), *rows])
    return rows[0].join(keys, on=keys.columns, how="semi")
