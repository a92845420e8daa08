"""The selections of assets that commands, sensors and schedules run."""

import dagster as dg

from qforecast_assets.orchestration.agenda import FORECAST, FORECAST_ATTENTION, IMPORT
from qforecast_assets.outcomes.outcome import OUTCOMES

JOBS = {
    name: dg.define_asset_job(name, selection, description=description)
    for name, selection, description in [
        ("ingest", dg.AssetSelection.assets("papers"), "Add papers from files or from arXiv."),
        (IMPORT, dg.AssetSelection.assets("imports"), "Add a question set or adopt a bundle."),
        (FORECAST, dg.AssetSelection.groups("forecast"), "Take one cutoff from its past window to its seal."),
        (
            FORECAST_ATTENTION,
            dg.AssetSelection.groups("attention"),
            "Take one cutoff's census, and seal what will rise.",
        ),
        *(
            (outcome.job, dg.AssetSelection.assets(outcome.asset), f"Make one sealed cutoff's {kind} labels.")
            for kind, outcome in OUTCOMES.all().items()
        ),
        ("publish", dg.AssetSelection.groups("results"), "Make the metrics, validity checks and report."),
        ("evaluate", dg.AssetSelection.assets("metrics"), "Score every sealed forecast that has labels."),
    ]
}
