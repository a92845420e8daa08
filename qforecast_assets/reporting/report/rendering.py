"""Templates, with every value escaped."""

from pathlib import Path

import jinja2

from qforecast_assets.reporting.intervals import as_chance, with_interval
from qforecast_assets.reporting.report.latex import readable


def render(template: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"latex": readable, "interval": with_interval, "chance": as_chance}
    return environment.get_template(template).render(values)
