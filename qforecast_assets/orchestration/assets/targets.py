"""For each target that is forecast in one step: the question sets that it draws, and its sealed forecast."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import dagster as dg
import polars as pl

from qforecast_assets.orchestration.assets.by_cutoff import Request, Stored, cutoff_asset
from qforecast_assets.orchestration.assets.headlines import forecast_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, describe, note
from qforecast_assets.orchestration.assets.stored import find_seals, stored_rows
from qforecast_assets.planning.admission import admit_cutoffs
from qforecast_assets.planning.agenda import FORECAST
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.seal import forecast_and_seal
from qforecast_assets.targets.target import Target, all_targets

# Uptake has an asset for each of its steps, in forecast.py.
ONE_STEP_TARGETS = [target for target in all_targets() if target.job != FORECAST]


def set_asset(target: Target, name: str) -> dg.AssetsDefinition:
    def drawn(study: StudyFolder, cutoff: date) -> list[Cohort]:
        is_drawn = name in target.drawn_sets(study)
        return [cohort for cohort in target.cohorts(study, cutoff) if is_drawn and cohort.question_set == name]

    def body(request: Request) -> None:
        admit_cutoffs(request.study, [request.cutoff])
        for cohort in drawn(request.study, request.cutoff):
            target.own_sets[name].record(request.study, cohort)

    body.__name__, body.__doc__ = name, target.own_sets[name].description
    return cutoff_asset(tables.QUESTIONS, ["papers"], stored_rows(tables.QUESTIONS, drawn), target.job, target.group)(
        body
    )


def forecast_asset(target: Target) -> dg.AssetsDefinition:
    def body(request: Request) -> None:
        admit_cutoffs(request.study, [request.cutoff])
        forecast_and_seal(request.study, target, request.cutoff)

    def show(study: StudyFolder, found: Sequence[Seal]) -> Metadata:
        seals = [seal for cohort in sorted({seal.cohort for seal in found}) for seal in target.forecasts(study, cohort)]
        if not seals:
            return note("sealed with no forecast, as there were too few earlier years or similar papers") | describe()
        model = target.headline({str(seal.model) for seal in seals})
        leading = [seal for seal in seals if seal.model == model]
        rows = pl.concat(read_sealed(study, tables.PREDICTIONS, s.cohort, s.trained_on, model) for s in leading)
        return forecast_in_words(study, rows) | {"dagster/row_count": len(rows)}

    body.__name__ = target.asset
    body.__doc__ = f"Each model's probability that a question will {target.event}, sealed with all that it rests on."
    deps, stored = [*target.own_sets, "seal", "imports"], Stored(partial(find_seals, target), show)
    return cutoff_asset(tables.PREDICTIONS, deps, stored, target.job, target.group, trains=True)(body)


SET_ASSETS = [set_asset(target, name) for target in ONE_STEP_TARGETS for name in target.own_sets]
FORECAST_ASSETS = [forecast_asset(target) for target in ONE_STEP_TARGETS]
