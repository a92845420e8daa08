"""Charts as files for a paper or a slide, each with its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import altair as alt
import polars as pl

from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.spreadsheets import as_csv
from qforecast_assets.reporting.charts.drawing import as_pdf, as_png, as_svg
from qforecast_assets.study.storage.ownership import claim_files

# Some 300 dots an inch, at a journal's column width.
PRINT_SCALE = 3


@dataclass(frozen=True)
class Figure:
    """A chart, the rows behind it, and the name of its files."""

    name: str
    chart: alt.LayerChart | alt.Chart
    rows: pl.DataFrame

    @property
    def csv(self) -> str:
        return as_csv(self.rows.columns, self.rows.to_dicts())

    def files(self) -> dict[str, bytes]:
        return {
            f"{self.name}.pdf": as_pdf(self.chart),
            f"{self.name}.svg": as_svg(self.chart).encode(),
            f"{self.name}.png": as_png(self.chart, PRINT_SCALE),
            f"{self.name}.csv": self.csv.encode(),
        }


def save_figures(figures: Sequence[Figure], folder: Path) -> list[Path]:
    """Each as PDF, SVG and PNG, with its rows as CSV."""
    return save_files({name: content for figure in figures for name, content in figure.files().items()}, folder)


def save_files(files: dict[str, bytes], folder: Path) -> list[Path]:
    """Writes none of them if one would replace a file of the user's."""
    claim_files(folder, list(files))
    for name, content in files.items():
        write_atomically(folder / name, content)
    return [folder / name for name in files]
