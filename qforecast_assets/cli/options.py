"""Options and arguments that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import qforecast_assets as qforecast

if TYPE_CHECKING:
    from qforecast_assets.study.folder import StudyFolder

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "csv", "json", "latex", "markdown"]),
    default="text",
    help="How to print tables.",
)


def open_study() -> qforecast.Study:
    return qforecast.Study(click.get_current_context().obj)


def open_folder() -> StudyFolder:
    from qforecast_assets.study.folder import StudyFolder

    return StudyFolder(click.get_current_context().obj)


def say(message: str) -> None:
    """Progress and remarks go to standard error, so that standard output is only ever the result."""
    click.echo(message, err=True)


ca_option = click.option(
    "--ca", type=Path, metavar="ROOT.pem", help="The timestamp authority's root certificate, if it is not a public one."
)
