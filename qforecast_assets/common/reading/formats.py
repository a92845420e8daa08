"""Each file format as batches of cells, with a `_row` number and any `_problem` with the row."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from xopen import xopen

from qforecast_assets.common.errors import QforecastError, WrongKindError
from qforecast_assets.common.reading.decoding import decode, too_large
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.uneven_rows import Aligner

BATCH_ROWS = 25_000
HEADER_SEARCH_ROWS = 30
MAX_LINE_CHARACTERS = 5_000_000
MAX_UNSTREAMED_BYTES = 1_000_000_000
QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)" *(?![^\t\n])')
Record = dict[str, Any]


def batches(records: Iterable[Record], size: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
    records = iter(records)
    while batch := list(itertools.islice(records, size)):
        names = dict.fromkeys(name for record in batch for name in record)
        yield pl.DataFrame(batch, schema=dict.fromkeys(names, pl.String) | {"_row": pl.Int64})


def whole_text(path: Path, max_bytes: int = MAX_UNSTREAMED_BYTES) -> str:
    limit = min(max_bytes, MAX_UNSTREAMED_BYTES)
    with xopen(path, "rb", threads=0) as file:
        if path.stat().st_size > limit or len(content := file.read(limit + 1)) > limit:
            raise too_large(path, limit)
    return decode(content)


def header_rank(cells: Sequence[str], layout: Layout) -> tuple[int, bool]:
    """Lower is more like the header. Among equals the first wins."""
    return len(layout.missing(cells)), sum(map(bool, cells)) < 2 and layout.missing(cells) != []


def under_header(rows: Iterable[tuple[int, Sequence[str]]], layout: Layout, path: Path) -> Iterator[Record]:
    """Pass over titles and notes above the header, and comments and repeated headers below it."""
    rows = iter(rows)
    top = list(itertools.islice(rows, HEADER_SEARCH_ROWS))
    if not top:
        return
    position = min(range(len(top)), key=lambda index: header_rank(top[index][1], layout))
    header = top[position][1]
    layout.require_columns(header, path)
    aligned = Aligner(header, layout)
    for number, cells in itertools.chain(top[position + 1 :], rows):
        if not cells or cells == header or (cells[0].startswith(("# ", "```")) and not any(cells[1:])):
            continue
        # Written as ="0704.0010", a cell stays text in a spreadsheet.
        plain = [cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell for cell in cells]
        yield {**aligned(plain), "_row": number}


def has_quoted_cells(text: str) -> bool:
    """Whether a spreadsheet has saved it: every quotation mark belongs to a quoted cell, and not for nothing."""
    needed = (
        cell.start() < text.find("\n") or re.search(r'[",;\n]|^$', cell[1]) for cell in QUOTED_CELL.finditer(text)
    )
    return '"' not in QUOTED_CELL.sub("", text) and any(needed)


def read_delimited(path: Path, layout: Layout) -> Iterator[pl.DataFrame]:
    text = whole_text(path, layout.max_bytes)
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    top = text[:100_000].split("\n")[:HEADER_SEARCH_ROWS]

    def fit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in top]
        return min((len(layout.missing(cells)), -len(cells)) for cells in rows)

    separator = min(",;\t|", key=fit)
    is_bare = layout.bare_tabs and separator == "\t" and not has_quoted_cells(text)
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(
        lines, delimiter=separator, quotechar=None if is_bare else '"', skipinitialspace=True, strict=True
    )
    try:
        yield from batches(under_header(((reader.line_num, cells) for cells in reader), layout, path))
    except csv.Error as error:
        kind = WrongKindError if fit(separator)[0] else QforecastError
        raise kind(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from None


def read_sheets(path: Path, rows: int | None = None) -> dict[str, list[tuple[str, ...]]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        frames = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise QforecastError(f"{path} is not a readable workbook: {str(error).splitlines()[0]}") from None
    return {name: frame.fill_null("").rows() for name, frame in frames.items()}


def read_workbook(path: Path, layout: Layout) -> Iterator[pl.DataFrame]:
    sheets = read_sheets(path)
    fitting = [name for name, rows in sheets.items() if not all(map(layout.missing, rows[:HEADER_SEARCH_ROWS]))]
    if len(fitting) > 1:
        raise QforecastError(f"{path} has several sheets that fit ({', '.join(fitting)}). Keep one.")
    yield from batches(under_header(enumerate(sheets[(fitting or list(sheets))[0]], start=1), layout, path))


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def json_values(path: Path, layout: Layout) -> Iterator[tuple[int, object]]:
    # Numbers stay as they are spelt: 0704.0010 and 1501.00010 are ids.
    parse = json.JSONDecoder(parse_float=str, parse_int=str, strict=False).decode
    with xopen(path, "rb", threads=0) as file:
        start = file.read(64)
    encoding = json.detect_encoding(start)
    if start.decode(encoding, errors="ignore").lstrip().startswith("["):
        try:
            yield from enumerate(parse(whole_text(path, layout.max_bytes)), start=1)
        except (ValueError, RecursionError) as error:
            raise QforecastError(f"{path} is not valid JSON: {error}.") from None
        return
    with xopen(path, "rt", encoding=encoding, threads=0) as lines:
        for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE_CHARACTERS), ""), start=1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise QforecastError(f"{path}, line {number} is over {MAX_LINE_CHARACTERS:,} characters long.")
            try:
                if line.strip():
                    yield number, parse(line)
            except ValueError, RecursionError:
                yield number, None


def read_json(path: Path, layout: Layout) -> Iterator[pl.DataFrame]:
    def record(number: int, value: object) -> Record:
        if not isinstance(value, dict):
            return {"_row": number, "_problem": "it is not a valid JSON object"}
        return {ours: as_text(value[name]) for name, ours in layout.rename(value).items()} | {"_row": number}

    values = json_values(path, layout)
    top = list(itertools.islice(values, 1000))
    objects = [list(value) for _, value in top if isinstance(value, dict)]
    if top and not objects:
        raise WrongKindError(f"{path} is not JSON Lines: each line must hold one whole object.")
    if objects:
        layout.require_columns(min(objects, key=lambda keys: len(layout.missing(keys))), path)
    yield from batches(itertools.starmap(record, itertools.chain(top, values)))


def as_text_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        wrapped = column.rename("v").to_frame().to_struct().struct.json_encode()
        return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
    return column.cast(pl.String)


def read_parquet(path: Path, layout: Layout) -> Iterator[pl.DataFrame]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        file, done = ParquetFile(path, pre_buffer=False), 0
        layout.require_columns(file.schema_arrow.names, path)
        renamed = layout.rename(file.schema_arrow.names)
        for batch in file.iter_batches(BATCH_ROWS, columns=list(renamed)):
            frame = pl.DataFrame(batch).rename(renamed)
            yield frame.with_columns(_row=pl.int_range(pl.len()) + done + 1)
            done += len(frame)
    except pyarrow.ArrowException as error:
        raise QforecastError(f"{path} is not a readable Parquet file: {error}") from None
