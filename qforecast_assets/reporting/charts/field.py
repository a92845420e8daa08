"""The whole field in one picture: a row for each topic, and a dot for each question."""

from typing import Any

import altair as alt
import numpy as np
import polars as pl

from qforecast_assets.reporting.charts.drawing import INK, MUTED, data

RISING, FADING = "#c2540a", "#1d5fa8"
SLIDE_WIDTH, PHONE_WIDTH, ROW = 400, 150, 21


def field_picture(rows: pl.DataFrame, axis: str, for_phone: bool = False) -> alt.LayerChart:
    """Rows of `topic`, `probability`, `outlook` and the topic's `example`. A phone has no room for dots or examples."""
    chance = pl.col("probability")
    topics = (
        rows.group_by("topic")
        .agg(
            pl.col("example").first(),
            n=pl.len(),
            x=chance.median(),
            low=chance.quantile(0.25, "linear"),
            high=chance.quantile(0.75, "linear"),
        )
        .sort("x", "topic", descending=[True, False])
    )
    width = PHONE_WIDTH if for_phone else SLIDE_WIDTH
    ticks = [0.1, 0.5, 0.9] if for_phone else [0.1, 0.3, 0.5, 0.7, 0.9]
    x = alt.X("x:Q", title=axis, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(values=ticks, format=".1f"))
    labels = alt.Axis(ticks=False, domain=False, labelPadding=8, labelColor=INK, labelLimit=180 if for_phone else 420)
    y = alt.Y("topic:N", title=None, scale=alt.Scale(domain=topics["topic"].to_list()), axis=labels)
    by_topic = data(topics).encode(y=y)
    layers = [data(pl.DataFrame({"x": [0.5]})).mark_rule(strokeDash=[4, 4], color=MUTED).encode(x=x)]
    if for_phone:
        layers.append(by_topic.mark_rule(strokeWidth=7, color="#c5d3e3").encode(x="low:Q", x2="high:Q"))
    else:
        layers += [dots(rows).encode(x=x, y=y), *notes(by_topic, width)]
    layers.append(by_topic.mark_tick(color=INK, thickness=2.5, size=ROW - 5, opacity=1).encode(x=x))
    return alt.LayerChart(layer=layers).properties(width=width, height=ROW * len(topics))


def dots(rows: pl.DataFrame) -> alt.Chart:
    jitter = np.random.default_rng(0).uniform(-1, 1, len(rows)).round(2)
    points = rows.select("topic", "outlook", x=pl.col("probability").round(3), jitter=pl.Series(jitter))
    known = {"fading": FADING, "unclear": MUTED, "rising": RISING}
    colour = alt.Color("outlook:N", scale=alt.Scale(domain=list(known), range=list(known.values())))
    return (
        data(points)
        .mark_circle(size=22 if len(rows) > 400 else 40, opacity=0.55, aria=False)
        .encode(
            yOffset=alt.YOffset("jitter:Q", scale=alt.Scale(domain=[-1.7, 1.7])),
            color=colour if rows["outlook"].count() else alt.value(FADING),
        )
    )


def notes(by_topic: alt.Chart, width: int) -> list[alt.Chart]:
    """The two columns of text to the right of the dots."""
    layers = []
    for column, heading, align, offset in (("n", "Questions", "right", 56), ("example", "For example", "left", 72)):
        place = alt.value(width + offset)
        style: dict[str, Any] = {"align": align, "fontSize": 12}
        layers += [
            by_topic.mark_text(color=INK, limit=440, **style).encode(x=place, text=f"{column}:N"),
            data(pl.DataFrame({"text": [heading]}))
            .mark_text(color="#596675", **style)
            .encode(x=place, y=alt.value(-8), text="text:N"),
        ]
    return layers
