"""A table's canonical form. docs/seals.md specifies it; it must never change."""

import io

import polars as pl

from qforecast_assets.common.canonical import canonical_json

# Anything but printable ASCII, and the quote and the backslash.
NEEDS_ESCAPE = r'[^ -~]|["\\]'


def quoted(texts: pl.Series) -> pl.Series:
    return pl.select(pl.concat_str(pl.lit('"'), texts, pl.lit('"'))).to_series()


def json_cells(column: pl.Series) -> pl.Series:
    """Each cell as `canonical_json` spells it. Null stays null."""
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        return column.cast(pl.String)
    if column.dtype == pl.Binary:
        return quoted(column.bin.encode("hex"))
    if column.dtype == pl.Date:
        return quoted(column.cast(pl.String))
    if column.dtype == pl.String:
        cells, places = quoted(column), column.str.contains(NEEDS_ESCAPE).arg_true()
    else:
        cells, places = pl.repeat(None, len(column), dtype=pl.String, eager=True), column.is_not_null().arg_true()
    if places.is_empty():
        return cells
    values = column.gather(places).to_list()
    # One call for a whole column of numbers is many times quicker than one for each.
    spelt = canonical_json(values)[1:-1].split(",") if column.dtype.is_float() else map(canonical_json, values)
    return cells.scatter(places, pl.Series(list(spelt), dtype=pl.String))


def canonical_rows(frame: pl.DataFrame) -> bytes:
    """Sorted JSON Lines. Nulls are left out, so a column added later changes no digest."""
    cells = pl.DataFrame([json_cells(frame[name]).alias(str(n)) for n, name in enumerate(sorted(frame.columns))])
    pairs = [f"{canonical_json(name)}:" + pl.col(str(n)) for n, name in enumerate(sorted(frame.columns))]
    line = pl.concat_str(pl.lit("{"), pl.concat_str(pairs, separator=",", ignore_nulls=True), pl.lit("}"))
    cells.select(line.sort()).write_csv(lines := io.BytesIO(), include_header=False, quote_style="never")
    return lines.getvalue()
