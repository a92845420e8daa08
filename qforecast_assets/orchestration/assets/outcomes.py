"""Labels, which come only after the seal. Each kind of outcome is an asset."""

import dagster as dg

from qforecast_assets.common.errors import NotYetError
from qforecast_assets.orchestration.assets.by_cutoff import Request, cutoff_asset
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.orchestration.assets.state import not_done
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.readiness import window_obstacle
from qforecast_assets.outcomes.stage import label_cohort
from qforecast_assets.study.rounds import read_round
from qforecast_assets.targets.target import Target, all_targets


def label_cutoff(request: Request, target: Target, kind: str) -> Metadata:
    study, cutoff, outcome = request.study, request.cutoff, target.outcomes[kind]
    if reason := outcome.off_because(study.settings) or outcome.missing_input(study):
        raise NotYetError(reason)
    if cutoff in study.ledger.withdrawn_cutoffs():
        raise NotYetError(f"{cutoff} was withdrawn.")
    pairs, instrument = target.to_label(study, kind, cutoff), target.instrument(study.settings, kind)
    if not pairs:
        raise NotYetError("The study has no questions to be judged at this cutoff.")
    sealed = [(cohort, name) for cohort, name in pairs if study.ledger.seals_before(name, cohort)]
    ready = [(cohort, name) for cohort, name in sealed if not window_obstacle(study, cohort)]
    if sealed and not ready:
        raise NotYetError(f"{cutoff} is {window_obstacle(study, sealed[0][0])}.")
    entries = [label_cohort(study, cohort, outcome, name, request.relabel) for cohort, name in ready or pairs]
    entries = [entry for entry in entries if entry.instrument == instrument] or entries
    frames = [read_round(study, entry, outcome.table) for entry in entries]
    counts = {target.label: sum(int(read_round(study, entry)["addressed"].sum()) for entry in entries)}
    open_entry = next((entry for entry in entries if not entry.closed), None)
    state = {}
    if open_entry:
        state = not_done(
            f"provisional: seen through {open_entry.observed_through}, and final on {open_entry.window_end}"
        )
    return state | describe(
        *frames, instrument=instrument, **counts, unlabelled=sum(entry.unlabelled for entry in entries)
    )


def outcome_asset(target: Target, kind: str, outcome: Outcome) -> dg.AssetsDefinition:
    def body(request: Request) -> Metadata:
        return label_cutoff(request, target, kind)

    body.__name__, body.__doc__ = outcome.asset, outcome.description
    return cutoff_asset(outcome.table, [target.asset], outcome.job, "outcomes")(body)


OUTCOME_ASSETS = [outcome_asset(target, *named) for target in all_targets() for named in target.outcomes.items()]
