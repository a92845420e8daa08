"""The selections of assets that commands, sensors and schedules run."""

import dagster as dg

JOBS = {
    name: dg.define_asset_job(name, selection, description=description)
    for name, selection, description in [
        ("ingest", dg.AssetSelection.assets("papers"), "Add papers from files or from arXiv."),
        ("import_questions", dg.AssetSelection.assets("imports"), "Add a question set or adopt a bundle."),
        ("forecast", dg.AssetSelection.groups("forecast"), "Take one cutoff from its past window to its seal."),
        ("label", dg.AssetSelection.assets("labels"), "Label one sealed cutoff by retrieval."),
        ("cite", dg.AssetSelection.assets("citation_labels"), "Label one sealed cutoff by citations."),
        ("publish", dg.AssetSelection.groups("results"), "Make the metrics, validity checks and report."),
        ("evaluate", dg.AssetSelection.assets("metrics"), "Score every sealed forecast that has labels."),
    ]
}
