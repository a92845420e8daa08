"""Options and arguments that several commands share."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from qforecast_assets.orchestration.launch import Launcher
    from qforecast_assets.study.folder import StudyFolder

format_option = click.option(
    "--format", "style", type=click.Choice(["text", "csv", "json"]), default="text", help="How to print tables."
)


def day(text: str | date) -> date:
    from qforecast_assets.common.dates import parse_cutoff

    return parse_cutoff(str(text))


def open_study() -> StudyFolder:
    from qforecast_assets.study.folder import StudyFolder

    return StudyFolder(click.get_current_context().obj)


def launcher(study: StudyFolder, relabel: bool = False) -> Launcher:
    from qforecast_assets.orchestration.launch import Launcher

    return Launcher(study, relabel=relabel)


def say(message: str) -> None:
    """Progress and remarks go to standard error, so that standard output is only ever the result."""
    click.echo(message, err=True)


ca_option = click.option(
    "--ca", type=Path, metavar="ROOT.pem", help="The timestamp authority's root certificate, if it is not a public one."
)
