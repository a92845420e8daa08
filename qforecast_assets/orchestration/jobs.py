"""The selections of assets that commands, sensors and schedules run, and the one job that makes no asset."""

from collections.abc import Collection, Mapping
from typing import Any

import dagster as dg

from qforecast_assets.exchange.withdrawing import withdraw
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.agenda import IMPORT
from qforecast_assets.targets.target import all_outcomes, all_targets

# By name. Dagster does not export their class.
Jobs = Mapping[str, Any]


def jobs_without(unused: Collection[str]) -> Jobs:
    one, group = dg.AssetSelection.assets, dg.AssetSelection.groups
    jobs = [
        ("ingest", one("papers"), "Add papers from files or from arXiv."),
        (IMPORT, one("imports"), "Add a question set or adopt a bundle."),
        ("publish", group("results"), "Make the metrics, validity checks and report."),
        ("evaluate", one("metrics"), "Score every sealed forecast that has labels."),
    ]
    for target in all_targets():
        if target.asset not in unused:
            jobs.append((target.job, group(target.group), f"Forecast what will {target.event}, and seal it."))
    for kind, outcome in all_outcomes().items():
        if outcome.asset not in unused:
            jobs.append((outcome.job, one(outcome.asset), f"Make one sealed cutoff's {kind} labels."))
    return {name: dg.define_asset_job(name, selection, description=about) for name, selection, about in jobs}


class Withdrawing(dg.Config):
    cutoff: str
    reason: str = ""
    undo: bool = False


@dg.op(out=dg.Out(dg.Nothing))
def withdraw_it(context: dg.OpExecutionContext, config: Withdrawing, study: OpenStudy) -> None:
    with plain_failures():
        changed = withdraw(study, "cutoff", config.cutoff, None, None, config.reason, config.undo)
    context.log.info(f"{'Restored' if config.undo else 'Withdrew'} {', '.join(changed) or 'nothing'}.")


@dg.job(description="Take a sealed cutoff out of the results and of later training. The ledger keeps it, and says so.")
def withdraw_cutoff() -> None:
    withdraw_it()
