"""The selections of assets that commands, sensors and schedules run, and the one job that makes no asset."""

import dagster as dg

from qforecast_assets.exchange.withdrawing import withdraw
from qforecast_assets.orchestration.agenda import IMPORT
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.targets.target import all_outcomes, all_targets

JOBS = {
    name: dg.define_asset_job(name, selection, description=description)
    for name, selection, description in [
        ("ingest", dg.AssetSelection.assets("papers"), "Add papers from files or from arXiv."),
        (IMPORT, dg.AssetSelection.assets("imports"), "Add a question set or adopt a bundle."),
        *(
            (target.job, dg.AssetSelection.groups(target.group), f"Forecast what will {target.event}, and seal it.")
            for target in all_targets()
        ),
        *(
            (outcome.job, dg.AssetSelection.assets(outcome.asset), f"Make one sealed cutoff's {kind} labels.")
            for kind, outcome in all_outcomes().items()
        ),
        ("publish", dg.AssetSelection.groups("results"), "Make the metrics, validity checks and report."),
        ("evaluate", dg.AssetSelection.assets("metrics"), "Score every sealed forecast that has labels."),
    ]
}


class Withdrawing(dg.Config):
    cutoff: str
    reason: str = ""
    undo: bool = False


@dg.op
def withdraw_it(context: dg.OpExecutionContext, config: Withdrawing, study: OpenStudy) -> None:
    with plain_failures():
        changed = withdraw(study, "cutoff", config.cutoff, None, None, config.reason, config.undo)
    context.log.info(f"{'Restored' if config.undo else 'Withdrew'} {', '.join(changed) or 'nothing'}.")


@dg.job(description="Take a sealed cutoff out of the results and of later training. The ledger keeps it, and says so.")
def withdraw_cutoff() -> None:
    withdraw_it()
