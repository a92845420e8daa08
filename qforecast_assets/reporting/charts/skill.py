"""Estimates with their intervals."""

import altair as alt
import polars as pl

from qforecast_assets.reporting.charts.drawing import ACCENT, INK, WIDTH, data


def forest(rows: pl.DataFrame, label: str, title: str, reference: float | None = 0.5) -> alt.LayerChart:
    """One interval per row, against a dashed reference line. Without one, the values are shares."""
    scale = alt.Scale(domain=[0, 1]) if reference is None else alt.Scale(zero=False, padding=8)
    base = data(rows.select("value", "low", "high", label=label)).encode(
        y=alt.Y("label:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, labelPadding=6)),
        color=alt.value(ACCENT),
    )
    layers = [
        base.mark_rule(strokeWidth=2).encode(
            x=alt.X("low:Q", title=title, scale=scale, axis=alt.Axis(tickCount=5)), x2="high:Q"
        ),
        base.mark_point(filled=True, size=60, opacity=1).encode(x="value:Q"),
    ]
    if reference is not None:
        layers.append(data(pl.DataFrame({"x": [reference]})).mark_rule(strokeDash=[4, 4], color=INK).encode(x="x:Q"))
    return alt.LayerChart(layer=layers).properties(width=WIDTH, height=alt.Step(24))
