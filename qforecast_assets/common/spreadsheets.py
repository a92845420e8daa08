"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence


def defused(cell: object) -> object:
    """An apostrophe keeps text that looks like a formula from being run as one."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, list):
        cell = " ".join(map(str, cell))
    is_formula = isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@＝＋－＠") or cell[:1] in ("\t", "\r"))
    return f"'{cell}" if is_formula else cell


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(defused, columns))
    writer.writerows([defused(row[name]) for name in columns] for row in rows)
    return text.getvalue()
