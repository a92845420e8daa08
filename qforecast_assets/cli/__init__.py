"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import logging
import sys
from pathlib import Path

import click

from qforecast_assets.cli import cluster, evaluate, inspect, publish, questions, run, start, withdraw

COMMANDS = [
    *(start.demo, start.init, start.ingest, run.run, run.ui, inspect.status, inspect.sql, inspect.verify),
    *(questions.import_, questions.score, evaluate.evaluate, evaluate.agreement, withdraw.withdraw),
    *(
        publish.register,
        publish.timestamp,
        publish.export,
        publish.packet,
        publish.report,
        cluster.cluster,
        cluster.worker,
    ),
]


class PlainErrors(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except Exception as error:
            from qforecast_assets.common.errors import explain

            if isinstance(error, BrokenPipeError) or (message := explain(error)) is None:
                raise
            raise click.ClickException(message) from None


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
