"""Doing the work: run, and the UI whose sensors do it unattended."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import click

from qforecast_assets.commands.options import day, format_option, launcher, open_study, say

if TYPE_CHECKING:
    from qforecast_assets.study.agenda import Step
    from qforecast_assets.study.folder import Study

DONE = {"forecast": "forecast and sealed", "label": "labelled", "cite": "labelled by citations"}


@click.command()
@click.option(
    "--cutoff", "cutoffs", multiple=True, metavar="DATE|latest", help="Add this cutoff to the study."
)
@click.option("--until", type=click.Choice(["seal"]), help="Make no labels but those that training needs.")
@format_option
def run(cutoffs: Sequence[str], until: str | None, style: str) -> None:
    """Bring every cutoff as far as the rules allow, in order."""
    from qforecast_assets.commands.start import ingest_into
    from qforecast_assets.commands.summary import print_results
    from qforecast_assets.study.agenda import agenda, require_forecastable

    study = open_study()
    study.require_sealed_settings()
    named = [None if text == "latest" else day(text) for text in cutoffs]
    if study.complete_through is None:
        ingest_into(study)
    for cutoff in filter(None, [cutoff or study.complete_through for cutoff in named]):
        require_forecastable(study, cutoff)
        study.add_cutoff(cutoff)
    bring_forward(study, until_seal=until == "seal")
    for cutoff, reason in {
        step.cutoff: step.waits_for for step in reversed(agenda(study)) if step.waits_for
    }.items():
        say(f"{cutoff} waits: {reason}.")
    print_results(study, style)


def next_step(study: Study, until_seal: bool, failed: Sequence[Step]) -> Step | None:
    from qforecast_assets.study.agenda import agenda
    from qforecast_assets.study.eligibility import awaited_cohorts

    steps = agenda(study)
    if until_seal:
        forecasts = [step for step in steps if step.job == "forecast" and study.covers(step.cutoff)]
        needed = {cohort.cutoff for step in forecasts for cohort in awaited_cohorts(study, step.cutoff)}
        steps = [
            step for step in steps if step in forecasts or (step.job == "label" and step.cutoff in needed)
        ]
    return next((step for step in steps if not step.waits_for and step not in failed), None)


def bring_forward(study: Study, until_seal: bool = False) -> None:
    """A cutoff that fails holds up only what depends on it. A service that fails stops the run."""
    from qforecast_assets.errors import QforecastError, ServiceError
    from qforecast_assets.study.agenda import results_due

    # Dagster is loaded only if there is something to do.
    dagster = cache(lambda: launcher(study))
    failures: dict[Step, QforecastError] = {}
    while step := next_step(study, until_seal, list(failures)):
        started = time.monotonic()
        try:
            dagster().run(step.job, step.cutoff)
            say(f"{step.cutoff} {DONE[step.job]} in {time.monotonic() - started:.1f} s")
        except QforecastError as error:
            failures[step] = error
            if isinstance(error, ServiceError):
                break
    if results_due(study, "metrics") and (study.ledger.labellings() or not failures):
        try:
            dagster().run("evaluate")
        except QforecastError:
            if not failures:
                raise
    if failures:
        raise QforecastError("\n".join(dict.fromkeys(map(str, failures.values()))))


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def ui(port: int) -> None:
    """Serve the Dagster UI on loopback, with the sensors and schedules running."""
    from qforecast_assets.pipeline.home import serve_ui

    study = open_study()
    say(f"Starting the UI at http://127.0.0.1:{port} (Ctrl-C stops it).")
    serve_ui(study, port)
