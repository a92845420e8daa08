"""Papers from the user's own files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl
from tqdm import tqdm
from xopen import xopen

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.decoding import require_file
from qforecast_assets.common.reading.reader import clean, format_of, read_batches
from qforecast_assets.literature.papers.arxiv.oai import parse_page
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.literature.papers.rows import LAYOUT
from qforecast_assets.literature.papers.source import PaperSource
from qforecast_assets.study.folder import StudyFolder

MAX_PAGE_BYTES = 200_000_000


def file_rows(path: Path) -> Iterator[pl.DataFrame]:
    if format_of(path) != ".xml":
        return read_batches(path, LAYOUT)
    require_file(path, MAX_PAGE_BYTES)
    try:
        with xopen(path, "rb", threads=0) as file:
            return iter([clean(parse_page(file.read(MAX_PAGE_BYTES)).rows, LAYOUT)])
    except ValueError as error:
        raise QforecastError(f"{path} cannot be read: {error}.") from None


def ingest_files(study: StudyFolder, paths: Sequence[Path]) -> Tally:
    tally = Tally()
    for path in paths:
        with tqdm(desc=f"Reading {path.name}", unit=" rows", disable=None, leave=False) as bar:
            ingest_rows(study, counted(file_rows(path), bar), path.name, tally)
    if paths and not tally.used:
        causes = [f"row {row}: {reason}" for row, reason in tally.rejected["row", "reason"].head(1).rows()]
        if tally.outside_field:
            causes.insert(0, f"{tally.outside_field:,} rows are outside {study.field.name}")
        raise QforecastError(f"No paper could be used ({'; '.join(causes)}).")
    return tally


def counted(batches: Iterable[pl.DataFrame], bar: tqdm) -> Iterable[pl.DataFrame]:
    for batch in batches:
        yield batch
        bar.update(len(batch))


PAPER_SOURCE = PaperSource(ingest_files)
