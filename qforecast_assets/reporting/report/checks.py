"""The validity checks that bear on the headline."""

from typing import Any

import polars as pl

from qforecast_assets.reporting.charts.skill import forest
from qforecast_assets.reporting.report.evidence import Evidence
from qforecast_assets.reporting.report.figures import Captions, provenance
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables

CHECK_TITLES = {
    "placebo_check": "Placebos",
    "citation_check": "Citation label",
    "twin_check": "Template twins",
    "lsa_check": "An embedder that has not seen the future",
    "human_check": "Human judgment",
    "planner_check": "Evidence planner",
}


def validity(study: StudyFolder, found: Evidence | None) -> dict[str, Any]:
    """`found` is the evidence on uptake, which most checks are of."""
    rows = study.store.read_all(tables.VALIDITY).with_columns(title=pl.col("check").replace(CHECK_TITLES))
    measured, figures = rows.drop_nulls("measure"), []
    if found:
        # v4 has no embedder, so the lsa check speaks of v3.
        about_embedder = (pl.col("check") == "lsa_check") & (pl.col("model") == "v3")
        placebo = measured.filter(check="placebo_check")
        measured = measured.filter(pl.col("model").is_null() | (pl.col("model") == found.model) | about_embedder)
        sealed = found.results.among(study.store.read_all(tables.METRICS)).filter(
            pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric=found.results.headline("auc")
        )
        names = dict.fromkeys([found.model, *measured["model"].drop_nulls()])
        main = pl.concat(sealed.filter(model=name) for name in names).with_columns(measure=pl.lit("As sealed"))
        both = pl.concat([main, measured.filter(metric="auc")], how="diagonal").drop_nulls("value")
        label = pl.concat_str("measure", "model", separator=": ", ignore_nulls=True).str.replace(
            " (negative control)", "", literal=True
        )
        if len(both):
            figure = Captions(study).figure(
                "validity",
                "Does the skill at uptake survive the checks?",
                forest(both.with_columns(label=label), "label", "Pooled AUC"),
                both["measure", "model", "value", "low", "high", "n", "note"],
                "With 95% intervals. The dashed line is chance. The data gives each check's instrument and standing.",
                "As sealed: " + provenance(found.results.instrument, found.results.standing(found.model)),
            )
            figures.append(figure)
        measured = pl.concat([placebo, measured])
    not_run = rows.filter(pl.col("measure").is_null())
    return {"figures": figures, "rows": measured.to_dicts(), "not_run": not_run.to_dicts()}
