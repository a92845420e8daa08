"""The command line, thin over the Python interface. That is loaded on first use, so that `--help` is instant."""

import logging
import sys
from pathlib import Path

import click

from qforecast_assets.cli import (
    attention,
    cluster,
    demo,
    doctor,
    evaluate,
    inspect,
    publish,
    questions,
    run,
    start,
    withdraw,
)

MODULES = [demo, start, doctor, run, attention, inspect, questions, evaluate, withdraw, publish, cluster]
COMMANDS = [value for module in MODULES for value in vars(module).values() if isinstance(value, click.Command)]


class PlainErrors(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except Exception as error:
            from qforecast_assets.common.errors import as_user_error

            if isinstance(error, BrokenPipeError) or (plain := as_user_error(error)) is None:
                raise
            raise click.ClickException(str(plain)) from None


@click.group(cls=PlainErrors, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "root", type=Path, default=".", metavar="STUDY", help="The study folder. Default: this one.")
@click.version_option(package_name="qforecast")
@click.pass_context
def cli(context: click.Context, root: Path) -> None:
    """Forecast which research questions a field will take up, and prove that the forecast was honest."""
    context.obj = root
    log, remarks = logging.getLogger("qforecast"), logging.StreamHandler()
    log.addHandler(remarks)
    log.setLevel(logging.INFO)
    context.call_on_close(lambda: log.removeHandler(remarks))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # It logs a traceback when Ctrl-C lands while it is closing a connection.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
    cli(prog_name="qforecast")
