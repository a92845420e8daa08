"""Tables on standard output."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from qforecast_assets.storage.spreadsheets import as_csv

if TYPE_CHECKING:
    import polars as pl

NARROWEST_TEXT = 28


def print_frame(frame: pl.DataFrame, style: str = "text") -> None:
    print_rows(frame.columns, frame.to_dicts(), style)


def print_rows(columns: Sequence[str], rows: Sequence[Mapping[str, object]], style: str = "text") -> None:
    if style == "json":
        click.echo(json.dumps(rows, indent=1, default=str, ensure_ascii=False))
    elif style == "csv":
        click.echo(as_csv(columns, rows), nl=False)
    elif columns:
        click.echo(as_text(columns, rows))


def as_text(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    from tabulate import tabulate

    cells = [[shown(row[name]) for name in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    if not (cells and sys.stdout.isatty()):
        return str(tabulate(cells, columns, disable_numparse=True))
    # Wrap the widest columns until the table fits the terminal.
    while sum(widths) + 4 * len(widths) > shutil.get_terminal_size().columns and max(widths) > NARROWEST_TEXT:
        widths[widths.index(max(widths))] -= 1
    return str(tabulate(cells, columns, disable_numparse=True, maxcolwidths=widths))


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    if isinstance(cell, list):
        return ", ".join(map(shown, cell))
    return "" if cell is None else "".join(c if c.isprintable() else " " for c in str(cell))
