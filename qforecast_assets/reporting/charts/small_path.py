"""An item's share by year and its forecast, drawn small enough to stand beside its name."""

from markupsafe import Markup

from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.charts.years import covered

WIDTH, HEIGHT, AHEAD = 120, 36, 26


def small_path(row: Row) -> Markup:
    """Bars for the past years, and then the expected share inside its 80% interval. Only numbers go into it."""
    if row["share_now"] is None:
        return Markup()
    matches, papers = row["matches_by_year"], row["papers_by_year"]
    shares = {year: matches[year] / papers[year] for year, is_known in enumerate(covered(papers)) if is_known}
    first = min(shares, default=0)
    scale = (HEIGHT - 2) / (max([*shares.values(), row["share_high"] or 0]) or 1)
    step = (WIDTH - AHEAD) / (len(papers) - first)

    def box(kind: str, left: float, width: float, low: float, high: float) -> str:
        height = max((high - low) * scale, 2 if kind == "expected" else 0)
        place = f'x="{left:.1f}" y="{HEIGHT - high * scale:.1f}" width="{width:.1f}" height="{height:.1f}"'
        return f'<rect class="{kind}" {place}/>'

    boxes = [box("past", (year - first) * step, step * 0.8, 0, share) for year, share in shares.items()]
    if (expected := row["share_expected"]) is not None:
        boxes.append(box("interval", WIDTH - AHEAD, AHEAD, row["share_low"], row["share_high"]))
        boxes.append(box("expected", WIDTH - AHEAD, AHEAD, expected, expected))
    return Markup(f'<svg class="path" viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{"".join(boxes)}</svg>')
