"""Tables and verdicts, for a terminal or a file."""

from __future__ import annotations

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from qforecast_assets.common.spreadsheets import as_csv

if TYPE_CHECKING:
    import polars as pl

    from qforecast_assets.evaluation.verdict.stage import Verdict
    from qforecast_assets.reporting.tables import Table

LONGEST_WORD = 28
# These are read by programs, so they keep rows and text as they are stored.
FOR_PROGRAMS = ("csv", "json")
# The columns whose text comes from papers, and so may hold TeX.
PROSE = {"question", "title", "abstract", "sentence", "rationale", "reasons", "rising_reasons", "nearest_papers"}


def print_frame(frame: pl.DataFrame, style: str = "text") -> None:
    print_rows(frame.columns, frame.to_dicts(), style)


def print_rows(columns: Sequence[str], rows: Sequence[Mapping[str, object]], style: str = "text") -> None:
    if style not in FOR_PROGRAMS and (prose := PROSE & set(columns)):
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


def print_tables(tables: Iterable[Table], style: str = "text") -> None:
    """Each between its title and its caption."""
    from qforecast_assets.common.typeset_tables import captioned_latex, captioned_markdown

    write = {"text": captioned_text, "latex": captioned_latex, "markdown": captioned_markdown}[style]
    for table in tables:
        click.echo("\n" + write(table.title, table.rows.columns, table.rows.to_dicts(), table.caption))


def captioned_text(title: str, columns: Sequence[str], rows: Sequence[Mapping[str, object]], caption: str) -> str:
    return "\n\n".join(
        filter(
            None, [wrapped([title]), as_text(columns, rows), wrapped([line.strip() for line in caption.splitlines()])]
        )
    )


def print_verdicts(verdicts: Iterable[Verdict], style: str = "text") -> None:
    """Rule 11. With any other style than text they go to standard error, so that standard output is only the table."""
    for verdict in verdicts:
        lines = (wrapped([line], hang=4 if line.startswith("  - ") else 2) for line in str(verdict).splitlines())
        click.echo("\n".join(["", *lines]), err=style != "text")


def without_tex(cell: object) -> object:
    from qforecast_assets.reporting.latex import plain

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


def wrapped(lines: Sequence[str], hang: int = 6) -> str:
    """To the terminal's width. An indented line that runs over goes on `hang` columns in."""
    fill = partial(textwrap.fill, width=shutil.get_terminal_size((110, 24)).columns, break_on_hyphens=False)
    return "\n".join(fill(shown(line), subsequent_indent=" " * hang * line.startswith(" ")) for line in lines)
