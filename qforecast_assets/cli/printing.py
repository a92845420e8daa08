"""Tables on standard output."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from qforecast_assets.common.spreadsheets import as_csv

if TYPE_CHECKING:
    import polars as pl

LONGEST_WORD = 28
# The columns whose text comes from papers, and so may hold TeX.
PROSE = {"question", "title", "abstract", "sentence", "rationale", "reasons", "rising_reasons", "nearest_papers"}


def print_frame(frame: pl.DataFrame, style: str = "text") -> None:
    print_rows(frame.columns, frame.to_dicts(), style)


def print_rows(columns: Sequence[str], rows: Sequence[Mapping[str, object]], style: str = "text") -> None:
    """JSON and CSV are read by programs, so they keep text as it is stored."""
    if style not in ("json", "csv") and (prose := PROSE & set(columns)):
        rows = [{**row, **{name: without_tex(row[name]) for name in prose}} for row in rows]
    if style == "json":
        click.echo(json.dumps(rows, indent=1, default=str, ensure_ascii=False))
    elif style == "csv":
        click.echo(as_csv(columns, rows), nl=False)
    elif columns and style in ("latex", "markdown"):
        from qforecast_assets.common.typeset_tables import as_latex, as_markdown

        click.echo((as_latex if style == "latex" else as_markdown)(columns, rows))
    elif columns:
        click.echo(as_text(columns, rows))


def without_tex(cell: object) -> object:
    from qforecast_assets.reporting.report.latex import plain

    if isinstance(cell, list):
        return list(map(without_tex, cell))
    return plain(cell) if isinstance(cell, str) else cell


def as_text(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    import tabulate

    tabulate.MIN_PADDING = 0
    cells = [[shown(row[name]) for name in columns] for row in rows]
    if not (cells and sys.stdout.isatty()):
        return str(tabulate.tabulate(cells, columns, disable_numparse=True))
    widths = fitting_widths(list(zip(columns, *cells, strict=True)), shutil.get_terminal_size().columns)
    wrapping = {"maxcolwidths": widths, "maxheadercolwidths": widths}
    return str(tabulate.tabulate(cells, columns, disable_numparse=True, **wrapping))


def fitting_widths(columns: Sequence[Sequence[str]], terminal: int) -> list[int]:
    """Narrows the widest columns until the table fits, or until only breaking words would help."""
    widths = [max(map(len, column)) for column in columns]
    floors = [min(LONGEST_WORD, max(len(word) for cell in column for word in cell.split(" "))) for column in columns]
    while sum(widths) + 2 * (len(widths) - 1) > terminal:
        narrowable = [index for index, floor in enumerate(floors) if widths[index] > floor]
        if not narrowable:
            break
        widths[max(narrowable, key=widths.__getitem__)] -= 1
    return widths


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    if isinstance(cell, list):
        return ", ".join(map(shown, cell))
    return "" if cell is None else "".join(c if c.isprintable() else " " for c in str(cell))


def wrapped(lines: Sequence[str]) -> str:
    """To the terminal's width. A line that runs over stays indented."""
    width = shutil.get_terminal_size((110, 24)).columns
    return "\n".join(
        textwrap.fill(shown(line), width, subsequent_indent="      " if line.startswith(" ") else "") for line in lines
    )
