"""The report's pictures of a whole study."""

import altair as alt
import polars as pl

from qforecast_assets.reporting.charts.drawing import ACCENT, INK, MUTED, WIDTH, data


def auc_by_cutoff(rows: pl.DataFrame, models: list[str], title: str) -> alt.LayerChart:
    """Rows of `label`, `model`, `dev` and an estimate. A hollow point is a dev result."""
    colours = alt.Scale(domain=models, range=[ACCENT, "#c9762b", MUTED][: len(models)])
    base = data(rows).encode(
        y=alt.Y(
            "label:N",
            title=None,
            scale=alt.Scale(paddingInner=0.35, paddingOuter=0.2),
            axis=alt.Axis(ticks=False, domain=False, labelPadding=8, labelExpr="split(datum.label, '|')"),
        ),
        yOffset=alt.YOffset("model:N", sort=models),
        color=alt.Color("model:N", scale=colours, legend=alt.Legend(symbolType="stroke", symbolStrokeWidth=3)),
    )
    points = base.encode(x="value:Q")
    layers = [
        data(pl.DataFrame({"x": [0.5]})).mark_rule(strokeDash=[4, 4], color=INK).encode(x="x:Q"),
        base.mark_rule(strokeWidth=1.5).encode(x=alt.X("low:Q", title=title, scale=alt.Scale(zero=False)), x2="high:Q"),
        points.mark_point(filled=True, size=70, opacity=1),
        points.transform_filter("datum.dev")
        .mark_point(filled=True, size=26, opacity=1)
        .encode(color=alt.value("white")),
    ]
    return alt.LayerChart(layer=layers).properties(width=WIDTH, height=66 * rows["label"].n_unique())


def calibration(bins: pl.DataFrame, share: str = "Share addressed") -> alt.LayerChart:
    """Rows of mean `forecast`, and the rate with its interval."""
    unit = alt.Scale(domain=[0, 1])
    base = data(bins).encode(
        x=alt.X("forecast:Q", title="Forecast probability", scale=unit, axis=alt.Axis(tickCount=5))
    )
    layers = [
        data(pl.DataFrame({"x": [0, 1]}))
        .mark_line(strokeDash=[4, 4], color=INK, strokeWidth=1)
        .encode(x="x:Q", y="x:Q"),
        base.mark_rule(color=ACCENT).encode(
            y=alt.Y("low:Q", title=share, scale=unit, axis=alt.Axis(tickCount=5)), y2="high:Q"
        ),
        base.mark_point(filled=True, size=60, opacity=1, color=ACCENT).encode(y="value:Q"),
    ]
    return alt.LayerChart(layer=layers).properties(width=WIDTH, height=260)


def timeline(spans: pl.DataFrame, seals: pl.DataFrame) -> alt.LayerChart:
    """Bars of `cohort`, `part`, `start` and `end`, and a mark on the `day` of each cohort's first seal."""
    parts = ["past window", "labelled", "not labelled", "sealed"]
    colours = alt.Color(
        "part:N", scale=alt.Scale(domain=parts, range=["#cdd5de", ACCENT, "#f0d2ae", INK]), legend=alt.Legend(columns=4)
    )
    rows = alt.Y("cohort:N", title=None, axis=alt.Axis(ticks=False, domain=False))
    years = alt.X(
        "start:T", title=None, scale=alt.Scale(type="utc", padding=8), axis=alt.Axis(format="%Y", tickCount=5)
    )
    layers = [
        data(spans).mark_bar(height=10).encode(x=years, x2="end:T", y=rows, color=colours),
        data(seals)
        .mark_point(shape="diamond", filled=True, size=70, opacity=1)
        .encode(x="day:T", y=rows, color=colours),
    ]
    return alt.LayerChart(layer=layers).properties(width=WIDTH + 40, height=alt.Step(24))
