"""An item's share of the field's papers by year, and its forecast, as a small picture."""

import altair as alt
import polars as pl

from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.charts.drawing import ACCENT, MUTED, as_png, data
from qforecast_assets.reporting.charts.years import covered

WIDTH, HEIGHT, SCALE = 160, 58, 2
BAND = "#c5d3e3"


def path_chart(row: Row, horizon_years: int) -> bytes:
    """A year that the corpus does not cover has no bar, and those before the first have no room either."""
    last = row["cutoff"].year
    counts = pl.DataFrame({"matches": row["matches_by_year"], "papers": row["papers_by_year"]})
    years = counts.with_columns(year=pl.int_range(last + 1 - len(counts), last + 1))
    years = years.filter(pl.Series(covered(row["papers_by_year"])))
    year = pl.col("year")
    bars = years.select(x=year - 0.4, x2=year + 0.4, y=pl.col("matches") / pl.col("papers"), y2=0)
    first, end = min(years["year"], default=last), last + horizon_years
    ticks = sorted({first, last if 4 * horizon_years >= end - first and last - first > 1 else first, end})
    x = alt.X("x:Q", title=None, scale=alt.Scale(domain=[first - 0.5, end + 0.5], nice=False, zero=False))
    x = x.axis(values=ticks, format="d", grid=False, labelFontSize=10, labelFlush=False, labelOverlap=False, tickSize=2)
    y = alt.Y("y:Q", title=None).axis(
        tickCount=2, format="~%", labelFontSize=10, ticks=False, domain=False, minExtent=36
    )
    layers = [data(bars).mark_rect(color=MUTED).encode(x=x, x2="x2:Q", y=y, y2="y2:Q")]
    if row["share_expected"] is not None:
        expected, low, high = (min(row[f"share_{name}"], 1) for name in ("expected", "low", "high"))
        ahead = data(pl.DataFrame({"x": last + 0.6, "x2": end + 0.4, "y": expected, "low": low, "high": high}))
        layers.append(ahead.mark_rect(color=BAND).encode(x=x, x2="x2:Q", y="low:Q", y2="high:Q"))
        layers.append(ahead.mark_rule(color=ACCENT, strokeWidth=2).encode(x=x, x2="x2:Q", y=y))
    return as_png(alt.LayerChart(layer=layers).properties(width=WIDTH, height=HEIGHT, padding=2), SCALE)
