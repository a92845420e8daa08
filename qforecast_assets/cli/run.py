"""Doing the work: run, and the UI whose sensors do it unattended."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

import click

from qforecast_assets.cli.options import day, format_option, launcher, open_study, say

if TYPE_CHECKING:
    from qforecast_assets.orchestration.agenda import Step
    from qforecast_assets.study.folder import StudyFolder

DONE = {"forecast": "forecast and sealed", "label": "labelled", "cite": "labelled by citations"}


@click.command()
@click.option("--cutoff", "cutoffs", multiple=True, metavar="DATE|latest", help="Add this cutoff to the study.")
@click.option("--until", type=click.Choice(["seal"]), help="Make no labels but those that training needs.")
@click.option("--dry-run", is_flag=True, help="Print the requests, tokens and dollars, and send nothing.")
@click.option("--relabel", is_flag=True, help="Agree to pay the judge again for windows whose papers have changed.")
@format_option
def run(cutoffs: Sequence[str], until: str | None, dry_run: bool, relabel: bool, style: str) -> None:
    """Bring every cutoff as far as the rules allow, in order."""
    from qforecast_assets.cli.questions import import_into
    from qforecast_assets.cli.start import ingest_into
    from qforecast_assets.cli.summary import print_results
    from qforecast_assets.forecasting.training.eligibility import needs_published_labels
    from qforecast_assets.orchestration.agenda import NEEDS_CONSENT, agenda, require_forecastable
    from qforecast_assets.study.storage.tables import PAPER_VERSIONS

    study = open_study()
    study.require_sealed_settings()
    named = [None if text == "latest" else day(text) for text in cutoffs]
    if dry_run:
        print_bill(study, [cutoff or study.complete_through for cutoff in named], until == "seal", style)
        return
    if study.complete_through is None and (study.corpus_state.from_arxiv or not study.store.parts(PAPER_VERSIONS)):
        ingest_into(study)
    for cutoff in filter(None, [cutoff or study.complete_through for cutoff in named]):
        require_forecastable(study, cutoff)
        study.add_cutoff(cutoff)
    if needs_published_labels(study) and any(step.job == "forecast" and not step.waits_for for step in agenda(study)):
        say(import_into(study, "published"))
    run_steps(study, until_seal=until == "seal", relabel=relabel)
    for cutoff, reason in sorted(
        {step.cutoff: step.waits_for for step in reversed(agenda(study)) if step.waits_for}.items()
    ):
        say(f"{cutoff} waits: {reason}.")
    if any(step.waits_for == NEEDS_CONSENT for step in agenda(study)):
        say_cost_of_relabelling(study)
    print_results(study, style)


def say_cost_of_relabelling(study: StudyFolder) -> None:
    from qforecast_assets.orchestration.costs import dry_run

    bill = dry_run(study, until_seal=False)
    say(f"`run --relabel` would send {bill['requests'].sum():,} requests, for about ${bill['dollars'].sum():.2f}.")


def print_bill(study: StudyFolder, added: Sequence[date | None], until_seal: bool, style: str) -> None:
    from qforecast_assets.cli.printing import print_frame
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.common.llm.spending import total_spent
    from qforecast_assets.orchestration.costs import dry_run

    if study.complete_through is None:
        raise QforecastError("The cost depends on the papers, and there are none yet. Run `qforecast ingest` first.")
    study.settings = study.settings.model_copy(update={"cutoffs": [*study.settings.cutoffs, *filter(None, added)]})
    bill = dry_run(study, until_seal)
    print_frame(bill, style)
    left = study.settings.llm.budget_dollars - total_spent(study)
    say(f"About ${bill['dollars'].sum() or 0:.2f} before retries; ${left:.2f} of the budget is left. Nothing was sent.")


def next_step(study: StudyFolder, until_seal: bool, relabel: bool, failed: Sequence[Step]) -> Step | None:
    from qforecast_assets.forecasting.training.eligibility import awaited_cohorts
    from qforecast_assets.orchestration.agenda import agenda

    steps = agenda(study, relabel)
    if until_seal:
        forecasts = [step for step in steps if step.job == "forecast" and study.covers(step.cutoff)]
        needed = {cohort.cutoff for step in forecasts for cohort in awaited_cohorts(study, step.cutoff)}
        steps = [step for step in steps if step in forecasts or (step.job == "label" and step.cutoff in needed)]
    return next((step for step in steps if not step.waits_for and step not in failed), None)


def run_steps(study: StudyFolder, until_seal: bool = False, relabel: bool = False) -> None:
    """A cutoff that fails holds up only what depends on it. A service that fails stops the run."""
    from qforecast_assets.common.errors import QforecastError, ServiceError
    from qforecast_assets.orchestration.freshness import mend, results_due
    from qforecast_assets.study.folder import StudyFolder

    mend(study)
    # Dagster is loaded only if there is something to do.
    dagster = cache(partial(launcher, study, relabel))
    failures: dict[Step, QforecastError] = {}
    # Opened afresh each time, as the jobs open it: the settings may be edited during a long run.
    while step := next_step(study := StudyFolder(study.root), until_seal, relabel, list(failures)):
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
    from qforecast_assets.orchestration.home import serve_ui

    study = open_study()
    say(f"Starting the UI at http://127.0.0.1:{port} (Ctrl-C stops it).")
    serve_ui(study, port)
