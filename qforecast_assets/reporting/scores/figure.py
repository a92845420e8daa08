"""Each model's skill at each cutoff."""

import altair as alt
import polars as pl

from qforecast_assets.reporting.charts.drawing import INK, WIDTH, data
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.tables import HEADINGS


def skill_by_cutoff(by_cohort: pl.DataFrame, metric: str) -> Figure:
    """On a scale that every metric of `by_cohort` shares, so that the panels can stand side by side."""
    rows = by_cohort.filter(metric=metric).select("cohort", "model", "value", "low", "high", "n")
    reach = [0.5, *pl.concat(by_cohort["value", "low", "high"]).drop_nulls()]
    scale, models = (
        alt.Scale(domain=[min(reach), max(reach)], nice=True, zero=False),
        rows["model"].unique(maintain_order=True),
    )
    order = alt.Scale(domain=models.to_list())
    base = data(rows).encode(
        x=alt.X("cohort:N", title="Cutoff", scale=alt.Scale(paddingInner=0.3), axis=alt.Axis(labelAngle=-30)),
        xOffset=alt.XOffset("model:N", scale=order),
        color=alt.Color("model:N", scale=order, legend=alt.Legend(symbolOpacity=1)),
    )
    layers = [
        data(pl.DataFrame({"y": [0.5]})).mark_rule(strokeDash=[4, 4], color=INK).encode(y="y:Q"),
        base.mark_rule(opacity=0.6).encode(y=alt.Y("low:Q", title=HEADINGS[metric], scale=scale), y2="high:Q"),
        base.mark_point(filled=True, size=50, opacity=1).encode(y="value:Q", shape=alt.Shape("model:N", scale=order)),
    ]
    chart = alt.LayerChart(layer=layers).properties(width=max(WIDTH, 10 * len(rows)), height=260)
    return Figure(f"{metric.replace('_', '-')}-by-cutoff-figure", chart, rows)
