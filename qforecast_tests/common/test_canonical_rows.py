import json

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from qforecast_assets.common.canonical_rows import canonical_rows

COLUMNS = {
    "text": (pl.String, st.text() | st.text('a ",\\/\n\x7f')),
    "a number": (pl.Float64, st.floats()),
    "count": (pl.Int64, st.integers(-(2**63), 2**63 - 1)),
    "Flag": (pl.Boolean, st.booleans()),
    "day": (pl.Date, st.dates()),
    "moment": (pl.Datetime, st.datetimes()),
    "bytes": (pl.Binary, st.binary()),
    "é": (pl.List(pl.String), st.lists(st.text() | st.none())),
}
ROWS = st.lists(st.fixed_dictionaries({name: values | st.none() for name, (_, values) in COLUMNS.items()}), max_size=6)


def as_documented(row):
    cells = {name: cell for name, cell in row.items() if cell is not None}
    plain = {
        name: c.hex() if isinstance(c, bytes) else getattr(c, "isoformat", lambda c=c: c)() for name, c in cells.items()
    }
    return json.dumps(plain, sort_keys=True, separators=(",", ":")) + "\n"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ROWS)
def test_any_table_has_the_documented_form(rows):
    frame = pl.DataFrame([pl.Series(name, [row[name] for row in rows], kind) for name, (kind, _) in COLUMNS.items()])
    assert canonical_rows(frame) == "".join(sorted(map(as_documented, rows))).encode()
