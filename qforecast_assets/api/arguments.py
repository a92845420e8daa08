"""What callers may pass, and how it is read."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Literal

import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError

Location = str | PathLike[str]
Day = date | str
Questions = str | Sequence[str] | Path | pl.DataFrame
Split = Literal["source", "cohort", "subfield"]


def as_day(day: Day) -> date:
    return parse_cutoff(str(day))


def as_text(day: Day | None) -> str | None:
    return str(day) if day else None


def as_list(names: Day | Sequence[Day]) -> list[str]:
    return [str(names)] if isinstance(names, str | date | int) else [str(name) for name in names]


@contextmanager
def as_files(sources: Sequence[Location | pl.DataFrame]) -> Iterator[list[str]]:
    """A frame enters a study as a file would."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [
            Path(scratch, f"frame-{number}.parquet") if isinstance(source, pl.DataFrame) else Path(source)
            for number, source in enumerate(sources, start=1)
        ]
        for source, path in zip(sources, paths, strict=True):
            if isinstance(source, pl.DataFrame):
                source.write_parquet(path)
        try:
            yield [str(path.resolve()) for path in paths]
        except QforecastError as error:
            error.args = (str(error).replace(f"{Path(scratch).resolve()}/", ""),)
            raise
