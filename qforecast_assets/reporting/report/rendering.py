"""Templates, with every value escaped."""

import tomllib
from pathlib import Path

import jinja2
from markupsafe import Markup

from qforecast_assets.reporting.attention.paths import course_words, direction_words, outlook_words, path_words
from qforecast_assets.reporting.charts.drawing import as_svg
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.charts.small_path import small_path
from qforecast_assets.reporting.intervals import as_chance, with_interval
from qforecast_assets.reporting.latex import readable

TERMS = tomllib.loads(Path(__file__).with_name("terms.toml").read_text(encoding="utf-8"))


def spaced(name: str | None) -> str:
    return (name or "").replace("_", " ")


def svg(figure: Figure) -> Markup:
    """Vega escapes the text that it draws."""
    return Markup(as_svg(figure.chart))


def render(template: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"latex": readable, "interval": with_interval, "chance": as_chance, "svg": svg}
    environment.filters |= {"spaced": spaced, "thousands": "{:,}".format}
    environment.filters |= {"path": path_words, "outlook": outlook_words, "course": course_words}
    environment.filters["direction"] = direction_words
    environment.filters |= {"small_path": small_path}
    return environment.get_template(template).render(values)
