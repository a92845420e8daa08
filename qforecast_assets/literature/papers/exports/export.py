"""What an export format is: a way to know it, and a mapping of its fields to ours."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from qforecast_assets.common.reading.formats import batches
from qforecast_assets.common.reading.layout import squash
from qforecast_assets.common.reading.opening import Opening, read_opening
from qforecast_assets.common.reading.reader import clean, read_batches
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.common.registry import Registry
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.exports.spreadsheet_dates import with_mended_dates

# Our name for a column, and the file's.
Chosen = Mapping[str, str]
Reader = Callable[[Path, Chosen], Iterator[pl.DataFrame]]
Fields = dict[str, Any]
# With its references, a record is three times the size of a plain row.
BATCH_RECORDS = 10_000


@dataclass(frozen=True)
class Export:
    """Its rows have any of the columns of `columns.LAYOUT` but `paper_id`."""

    recognises: Callable[[Opening], bool]
    read: Reader
    # Whether the first of a month may stand for any day of it, and 1 January for any day of the year.
    pads_dates: bool = False


EXPORTS = Registry[Export]("qforecast_assets.literature.papers.exports.formats", "EXPORT")


def from_table(
    columns: dict[str, Sequence[str]],
    mend: Callable[[pl.DataFrame, DateReader], pl.DataFrame] = with_mended_dates,
    **traits: Any,
) -> Reader:
    """`traits` are those of a `Layout`."""
    layout = replace(LAYOUT, columns=columns, **traits)

    def read(path: Path, chosen: Chosen) -> Iterator[pl.DataFrame]:
        # Among several files, a choice may be meant for another.
        present = {ours: name for ours, name in chosen.items() if read_opening(path).has_columns(name)}
        dates = DateReader(path)
        return (mend(clean(rows, LAYOUT), dates) for rows in read_batches(path, layout.choosing(present)))

    return read


def from_records(records: Callable[[Path], Iterable[Any]], fields: Callable[[Any], Fields]) -> Reader:
    return lambda path, chosen: record_rows(records(path), fields, chosen)


def record_rows(records: Iterable[Any], fields: Callable[[Any], Fields], chosen: Chosen) -> Iterator[pl.DataFrame]:
    def row(number: int, record: Any) -> Fields:
        try:
            found = fields(record)
        except AttributeError, LookupError, TypeError, ValueError:
            return {"_row": number, "_problem": "it is not a well-formed record"}
        if chosen and isinstance(record, Mapping):
            named = {squash(name): value for name, value in record.items()}
            found |= {ours: named[squash(name)] for ours, name in chosen.items() if squash(name) in named}
        return {name: value if isinstance(value, str) else joined(value) for name, value in found.items()} | {
            "_row": number
        }

    return batches((row(number, record) for number, record in enumerate(records, start=1)), BATCH_RECORDS)


def joined(value: object, separator: str = " ") -> str | None:
    if isinstance(value, list):
        return separator.join(map(str, filter(None, value))) or None
    return None if value is None else str(value)


def first(record: Mapping[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name)), None)
