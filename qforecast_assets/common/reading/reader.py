"""Any table that a user brings, as clean text cells."""

import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError, WrongKindError
from qforecast_assets.common.reading import formats
from qforecast_assets.common.reading.decoding import require_file
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.text.cleaning import tidy

READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], formats.read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], formats.read_json),
    ".parquet": formats.read_parquet,
    **dict.fromkeys([".xlsx", ".xls"], formats.read_workbook),
}
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
BLANKS = ["", "na", "n/a", "#n/a", "nan", "null"]
# Given cells as the file has them, it returns the rows that are worth reading.
Sieve = Callable[[pl.DataFrame], pl.DataFrame]


def format_of(path: Path) -> str:
    name = Path(path.name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise QforecastError(f"{path} is not UTF-8 text, as JSON must be. Save it as UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise QforecastError(f"{path} is cut short or damaged: {error}. Download it again.") from None


def read_batches(path: Path, layout: Layout, sieve: Sieve | None = None) -> Iterator[pl.DataFrame]:
    """Every column of the layout, null where absent or blank. Empty rows are left out."""
    require_file(path, layout.max_bytes)
    if format_of(path) not in READERS:
        raise WrongKindError(f"{path} is not a kind of file that can be read. Use one of {' '.join(READERS)}.")
    rows = 0

    def sifted(batch: pl.DataFrame) -> pl.DataFrame:
        nonlocal rows
        kept = sieve(batch) if sieve else batch
        rows += len(batch) - len(kept)
        return kept

    with naming_damage(path):
        for batch in regrouped(map(sifted, READERS[format_of(path)](path, layout))):
            texts = {column.name: formats.as_text_column(column) for column in batch.drop("_row")}
            batch = clean(pl.DataFrame(texts | {"_row": batch["_row"]}), layout)
            if (rows := rows + len(batch)) > layout.max_rows:
                raise QforecastError(f"{path} has more than the limit of {layout.max_rows:,} rows. Split it.")
            yield batch
    if rows == 0:
        raise WrongKindError(f"{path} has no rows.")


def regrouped(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Thinned batches are joined, since storing one costs much the same however few its rows."""
    held: list[pl.DataFrame] = []
    for batch in batches:
        held += [batch] if len(batch) else []
        if sum(map(len, held)) >= formats.BATCH_ROWS:
            yield pl.concat(held, how="diagonal", rechunk=True)
            held = []
    if held:
        yield pl.concat(held, how="diagonal", rechunk=True)


def clean(batch: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    def cell(name: str) -> pl.Expr:
        text = pl.col(name)
        blank = (text.str.len_bytes() < 5) & text.str.head(5).str.to_lowercase().is_in(BLANKS)
        return pl.when(~blank).then(text).alias(name)

    absent = [name for name in [*layout.columns, "_problem"] if name not in batch.columns]
    names = [name for name in batch.columns if name != "_row"]
    tidied = batch.lazy().with_columns(tidy(pl.col(name), layout.restores_latex) for name in names)
    cleaned = tidied.with_columns(map(cell, names))
    filled = cleaned.filter(pl.any_horizontal(False, *(pl.col(name).is_not_null() for name in names)))
    return filled.with_columns(pl.lit(None, pl.String).alias(name) for name in absent).collect()


def read_table(path: Path, layout: Layout) -> pl.DataFrame:
    """A whole table, refused at its first malformed row."""
    table = pl.concat(read_batches(path, layout), how="diagonal")
    for row, problem in table.drop_nulls("_problem").select("_row", "_problem").head(1).rows():
        raise QforecastError(f"{path}, row {row}: {problem}.")
    return table.drop("_problem")


def read_frame(frame: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """A table that is already in memory, cleaned as a file would be. Every row is kept."""
    layout.require_columns(frame.columns, "The input")
    if not 0 < len(frame) <= layout.max_rows:
        raise QforecastError(f"The input has {len(frame):,} rows. Give 1 to {layout.max_rows:,}.")
    cells = pl.DataFrame(
        [formats.as_text_column(frame[name]).rename(ours) for name, ours in layout.rename(frame.columns).items()]
    )
    numbered = cells.with_columns(_row=pl.int_range(pl.len()) + 1, _problem=pl.lit("kept"))
    return clean(numbered, layout).drop("_problem")


def refuse_rows(table: pl.DataFrame, path: Path | str, wrong: pl.Expr, column: str, complaint: str) -> None:
    """Stop at the first row for which `wrong` holds, quoting its cell."""
    for row, value in table.filter(wrong).select("_row", column).head(1).rows():
        shown = "is empty" if value is None else f"is {str(value)[:60]!r}"
        raise QforecastError(f"{path}, row {row}: {column} {shown}. {complaint}")
