"""For each target that is forecast in one step: the question sets that it draws, and its sealed forecast."""

import dagster as dg
import polars as pl

from qforecast_assets.orchestration.admission import admit_cutoffs
from qforecast_assets.orchestration.agenda import FORECAST
from qforecast_assets.orchestration.assets.by_cutoff import Request, cutoff_asset
from qforecast_assets.orchestration.assets.headlines import forecast_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.orchestration.assets.state import not_done
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.seal import forecast_and_seal
from qforecast_assets.targets.target import Target, all_targets

# Uptake has an asset for each of its steps, in forecast.py.
ONE_STEP_TARGETS = [target for target in all_targets() if target.job != FORECAST]


def set_asset(target: Target, name: str) -> dg.AssetsDefinition:
    def body(request: Request) -> Metadata:
        study, cohort = request.study, Cohort(request.cutoff, name)
        admit_cutoffs(study, [cohort.cutoff])
        if cohort not in target.cohorts(study, cohort.cutoff):
            return not_done(f"the settings ask for no {name} at this cutoff") | describe()
        target.own_sets[name].record(study, cohort)
        return describe(study.store.read(tables.QUESTIONS, cohort.key))

    body.__name__, body.__doc__ = name, target.own_sets[name].description
    return cutoff_asset(tables.QUESTIONS, ["papers"], target.job, target.group)(body)


def forecast_asset(target: Target) -> dg.AssetsDefinition:
    def body(request: Request) -> Metadata:
        study, cutoff = request.study, request.cutoff
        admit_cutoffs(study, [cutoff])
        forecast_and_seal(study, target, cutoff)
        seals = [seal for cohort in target.cohorts(study, cutoff) for seal in target.forecasts(study, cohort)]
        if not seals:
            is_sealed = any(seal.cutoff == cutoff for seal in study.ledger.seals(target=target.name))
            why = (
                "there were too few earlier years or similar papers"
                if is_sealed
                else "no question set asks for one yet"
            )
            return not_done(f"no forecast, as {why}") | describe()
        model = target.headline({str(seal.model) for seal in seals})
        leading = [seal for seal in seals if seal.model == model]
        rows = pl.concat(read_sealed(study, tables.PREDICTIONS, s.cohort, s.trained_on, model) for s in leading)
        return forecast_in_words(study, rows, target.event) | {"dagster/row_count": len(rows)}

    body.__name__ = target.asset
    body.__doc__ = f"Each model's probability that a question will {target.event}, sealed with all that it rests on."
    return cutoff_asset(tables.PREDICTIONS, [*target.own_sets, "seal", "imports"], target.job, target.group)(body)


SET_ASSETS = [set_asset(target, name) for target in ONE_STEP_TARGETS for name in target.own_sets]
FORECAST_ASSETS = [forecast_asset(target) for target in ONE_STEP_TARGETS]
