"""Studies side by side."""

import os
from collections.abc import Mapping, Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import AS_PUBLISHED, skill
from qforecast_assets.evaluation.metrics.stage import main_results
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.target import all_targets, target_named

ESTIMATE = ["study", "model", "metric", "versus", "value", "low", "high", "n", "note"]
ABOUT = ["cutoffs", "question_set", "instrument", "trained_on", "standing"]
# One outcome's main results, by the name of each study that has any.
SideBySide = Mapping[str, Results]


def side_by_side(studies: Sequence[StudyFolder], outcome: str | None) -> list[SideBySide]:
    roots = [study.root for study in studies]
    if len(set(roots)) < max(len(roots), 2):
        raise QforecastError("Give two or more different studies.")
    common = os.path.commonpath([root.parent for root in roots])
    named, found = {str(study.root.relative_to(common)): study for study in studies}, []
    for target in [target_named(outcome)] if outcome else all_targets():
        if scored := {name: results for name, study in named.items() if (results := main_results(study, target))}:
            found.append(at_shared_cutoffs(scored))
    for name, study in named.items():
        if not any(name in scored for scored in found):
            forecast = f"forecast of {outcome}" if outcome else "forecast"
            raise QforecastError(f"{study.root} has no {forecast} with labels yet. `qforecast status` says why.")
    return found


def at_shared_cutoffs(studies: SideBySide) -> SideBySide:
    """If they share none, each keeps its own."""
    shared = sorted(set.intersection(*(set(results.cutoffs) for results in studies.values())))
    return {name: results.only(shared) for name, results in studies.items()} if shared else studies


def headline_rows(studies: SideBySide) -> pl.DataFrame:
    """Each model's figures, and its gain over the baseline."""
    frames = []
    for name, results in studies.items():
        shown = dict.fromkeys([results.graded_metric, *AS_PUBLISHED])
        for versus in dict.fromkeys([None, results.baseline]):
            metrics = [results.gain_metric] if versus else list(map(results.headline, shown))
            rows = results.annotate(skill(results.table, versus, metrics), versus)
            about = {"study": name, "versus": versus, "cutoffs": " ".join(results.cutoffs)}
            frames.append(rows.with_columns(pl.lit(text, pl.String).alias(column) for column, text in about.items()))
    return pl.concat(frames)[*ESTIMATE, *ABOUT]
