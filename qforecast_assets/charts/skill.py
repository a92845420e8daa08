"""Estimates with their intervals, as Vega-Lite charts."""

import base64

import altair as alt
import polars as pl
import vl_convert

INK, ACCENT, MUTED = "#1f2933", "#1d5fa8", "#8793a1"
WIDTH = 300


def styled(chart: alt.LayerChart | alt.Chart) -> dict[str, object]:
    return (
        chart.configure(font="Liberation Sans, Helvetica, Arial, sans-serif", background="white")
        .configure_view(stroke=None)
        .configure_axis(
            labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridColor="#eef1f4", labelLimit=230
        )
        .configure_legend(orient="bottom", title=None, labelFontSize=12, columns=3)
        .to_dict(validate=False)
    )


def as_svg(chart: alt.LayerChart | alt.Chart) -> str:
    return vl_convert.vegalite_to_svg(styled(chart), allowed_base_urls=[])


def as_markdown(chart: alt.LayerChart | alt.Chart) -> str:
    png = vl_convert.vegalite_to_png(styled(chart), scale=1.5, allowed_base_urls=[])
    return f"![chart](data:image/png;base64,{base64.b64encode(png).decode()})"


def data(rows: pl.DataFrame) -> alt.Chart:
    return alt.Chart({"values": rows.to_dicts()})


def forest(
    rows: pl.DataFrame, label: str, title: str, reference: float | None = 0.5, bold: str = ""
) -> alt.LayerChart:
    """One interval per row, against a dashed reference line."""
    scale = alt.Scale(zero=False, padding=8)
    base = data(rows.select("value", "low", "high", label=label, bold=pl.col(label) == bold)).encode(
        y=alt.Y("label:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, labelPadding=6)),
        color=alt.when("datum.bold" if bold else "true").then(alt.value(ACCENT)).otherwise(alt.value(MUTED)),
    )
    layers = [
        base.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", title=title, scale=scale), x2="high:Q"),
        base.mark_point(filled=True, size=60, opacity=1).encode(x="value:Q"),
    ]
    if reference is not None:
        layers.append(
            data(pl.DataFrame({"x": [reference]})).mark_rule(strokeDash=[4, 4], color=INK).encode(x="x:Q")
        )
    return alt.LayerChart(layer=layers).properties(width=WIDTH, height=alt.Step(24))
