"""A chart leaves the page alone, so it carries its own title, instrument and standing."""

from dataclasses import dataclass
from textwrap import wrap

import altair as alt
import polars as pl

from qforecast_assets.evaluation.standing import Standing
from qforecast_assets.reporting.charts.drawing import INK
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder

# Of a caption, in characters.
WIDTH = 72


@dataclass(frozen=True)
class Captions:
    study: StudyFolder

    def figure(
        self,
        name: str,
        title: str,
        chart: alt.LayerChart,
        rows: pl.DataFrame,
        key: str,
        origin: str,
        width: int = WIDTH,
    ) -> Figure:
        """`key` says how to read it. Its `origin` stands under the title too, and in every row of the data."""
        field = self.study.field
        origin = f"{'Simulated data' if field.simulated else field_name(field, self.study.root)}. {origin}".strip()
        heading = alt.Title(
            wrap(title, width * 3 // 4),
            subtitle=[*wrap(key, width), *wrap(origin, width)],
            anchor="start",
            color=INK,
            fontSize=15,
            subtitleColor="#596675",
            subtitleFontSize=11.5,
            offset=10,
        )
        return Figure(name, chart.properties(title=heading), rows.with_columns(about=pl.lit(origin)))


def provenance(instrument: str, standing: Standing | str) -> str:
    return f"Instrument {instrument}; standing {standing}."
