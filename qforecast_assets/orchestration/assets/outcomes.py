"""Labels, which come only after the seal. Each kind of outcome is an asset."""

import dagster as dg

from qforecast_assets.common.errors import NotYetError
from qforecast_assets.orchestration.assets.by_cutoff import Request, cutoff_asset
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.orchestration.assets.state import not_done
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.readiness import window_obstacle
from qforecast_assets.outcomes.stage import label_cohort
from qforecast_assets.study.instruments import own_instrument
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rounds import read_round
from qforecast_assets.targets.target import all_outcomes


def label_cutoff(request: Request, kind: str) -> Metadata:
    study, cutoff = request.study, request.cutoff
    if reason := all_outcomes()[kind].off_because(study.settings) or all_outcomes()[kind].missing_input(study):
        raise NotYetError(reason)
    if cutoff in study.ledger.withdrawn_cutoffs():
        raise NotYetError(f"{cutoff} was withdrawn.")
    instrument = own_instrument(study.settings, kind)
    cohorts = study.cohorts_under(instrument, cutoff)
    if not cohorts:
        raise NotYetError("The study has no questions to be judged at this cutoff.")
    sealed = [cohort for cohort in cohorts if study.ledger.seals_before(instrument, cohort)]
    ready = [cohort for cohort in sealed if not window_obstacle(study, cohort)]
    if sealed and not ready:
        raise NotYetError(f"{cutoff} is {window_obstacle(study, sealed[0])}.")
    entries = [
        label_cohort(study, cohort, all_outcomes()[kind], instrument, request.relabel) for cohort in ready or cohorts
    ]
    frames = [read_round(study, entry, all_outcomes()[kind].table) for entry in entries]
    outcome = "rising" if kind == ATTENTION else "addressed"
    counts = {outcome: sum(int(frame[outcome].sum()) for frame in frames)}
    open_entry = next((entry for entry in entries if not entry.closed), None)
    state = {}
    if open_entry:
        state = not_done(
            f"provisional: seen through {open_entry.observed_through}, and final on {open_entry.window_end}"
        )
    return state | describe(
        *frames, instrument=instrument, **counts, unlabelled=sum(entry.unlabelled for entry in entries)
    )


def outcome_asset(kind: str, outcome: Outcome) -> dg.AssetsDefinition:
    def body(request: Request) -> Metadata:
        return label_cutoff(request, kind)

    body.__name__, body.__doc__ = outcome.asset, outcome.description
    return cutoff_asset(outcome.table, [outcome.sealed_by], outcome.job, "outcomes")(body)


OUTCOME_ASSETS = [outcome_asset(kind, outcome) for kind, outcome in all_outcomes().items()]
