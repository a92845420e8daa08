"""Studies side by side."""

import os
from collections.abc import Mapping, Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import skill
from qforecast_assets.evaluation.metrics.stage import main_results
from qforecast_assets.study.folder import StudyFolder

HEADLINE_METRICS = ["auc_no_controls", "auc_within_no_controls", "brier_no_controls"]
COLUMNS = [
    "study",
    "model",
    "metric",
    "versus",
    "value",
    "low",
    "high",
    "n",
    "note",
    "cutoffs",
    "question_set",
    "instrument",
    "trained_on",
    "standing",
]


def headline_rows(results: Results) -> pl.DataFrame:
    """Each model's figures, and its gain over the baseline."""
    frames = [
        results.annotate(skill(results.table, None, HEADLINE_METRICS)).with_columns(versus=pl.lit(None, pl.String))
    ]
    if baseline := results.baseline:
        gains = skill(results.table, baseline, ["auc_within_no_controls"])
        frames.append(results.annotate(gains, baseline).with_columns(versus=pl.lit(baseline)))
    return pl.concat(frames).with_columns(cutoffs=pl.lit(" ".join(str(entry.cutoff) for entry in results.labellings)))


def side_by_side(studies: Mapping[str, Results]) -> pl.DataFrame:
    """On the cutoffs that all of them scored or, if there are none, on each one's own."""
    shared = set.intersection(*({str(entry.cutoff) for entry in results.labellings} for results in studies.values()))
    frames = [
        headline_rows(results.only(sorted(shared)) if shared else results).with_columns(study=pl.lit(name))
        for name, results in studies.items()
    ]
    return pl.concat(frames)[COLUMNS]


def compare_studies(studies: Sequence[StudyFolder]) -> pl.DataFrame:
    roots = [study.root for study in studies]
    if len(set(roots)) < max(len(roots), 2):
        raise QforecastError("Give two or more different studies.")
    common, found = os.path.commonpath([root.parent for root in roots]), {}
    for study in studies:
        if (results := main_results(study)) is None:
            raise QforecastError(f"{study.root} has no forecast with labels yet. `qforecast status` says why.")
        found[str(study.root.relative_to(common))] = results
    return side_by_side(found)
