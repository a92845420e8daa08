"""The start of a file, by which its kind is known whatever it is called."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl
from xopen import xopen

from qforecast_assets.common.reading.decoding import decode
from qforecast_assets.common.reading.formats import HEADER_SEARCH_ROWS, read_sheets, read_workbook
from qforecast_assets.common.reading.layout import squash
from qforecast_assets.common.reading.reader import READERS, format_of

OPENING_BYTES = 500_000
LONGEST_HEADER = 20_000


@dataclass(frozen=True)
class Opening:
    # Of a workbook or a Parquet file, its first rows as lines.
    text: str

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.MULTILINE) is not None

    @cached_property
    def is_json(self) -> bool:
        return self.has(r'\A(```.*|//.*)?(?:[\s\[]|null\s*,)*\{\s*"')

    @cached_property
    def headers(self) -> list[set[str]]:
        lines = [] if self.is_json else self.text.split("\n")[:HEADER_SEARCH_ROWS]
        return [set(map(squash, re.split(r"[,;\t|]", line[:LONGEST_HEADER]))) for line in lines]

    def has_columns(self, *names: str) -> bool:
        return any(header.issuperset(map(squash, names)) for header in self.headers)


def read_opening(path: Path) -> Opening:
    if format_of(path) == ".parquet":
        try:
            top = pl.scan_parquet(path, glob=False, hive_partitioning=False).head(1).collect()
        except pl.exceptions.PolarsError:
            # Its reader says what is wrong with it.
            return Opening("")
        rows = [tuple(top.columns), *top.rows()]
    elif READERS.get(format_of(path)) is read_workbook:
        rows = [row for sheet in read_sheets(path, HEADER_SEARCH_ROWS).values() for row in sheet if any(row)]
    else:
        with xopen(path, "rb", threads=0) as file:
            text = decode(file.read(OPENING_BYTES))
        # A tar file, say, would otherwise pass for the first export in it.
        return Opening("" if "\0" in text[:200] else text)
    return Opening("\n".join("\t".join(" ".join(str(cell).split()) for cell in row) for row in rows))
