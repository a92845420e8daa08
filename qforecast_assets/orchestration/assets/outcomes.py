"""Labels, which come only after the seal. Each kind of outcome is an asset."""

from collections.abc import Sequence
from datetime import date

import dagster as dg

from qforecast_assets.common.errors import NotYetError
from qforecast_assets.orchestration.assets.by_cutoff import Request, Stored, cutoff_asset
from qforecast_assets.orchestration.assets.metadata import Metadata, describe, note
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.readiness import window_obstacle
from qforecast_assets.outcomes.stage import label_cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.rounds import read_round
from qforecast_assets.targets.target import Target, all_targets


def label_cutoff(request: Request, target: Target, kind: str) -> None:
    study, cutoff, outcome = request.study, request.cutoff, target.outcomes[kind]
    if reason := outcome.unmade_because(study):
        raise NotYetError(reason)
    if cutoff in study.ledger.withdrawn_cutoffs():
        raise NotYetError(f"{cutoff} was withdrawn.")
    pairs = target.to_label(study, kind, cutoff)
    sealed = [(cohort, name) for cohort, name in pairs if study.ledger.seals_before(name, cohort)]
    ready = [(cohort, name) for cohort, name in sealed if not window_obstacle(study, cohort)]
    if sealed and not ready:
        raise NotYetError(f"{cutoff} is {window_obstacle(study, sealed[0][0])}.")
    for cohort, name in ready or pairs:
        label_cohort(study, cohort, outcome, name, request.relabel)


def outcome_asset(target: Target, kind: str, outcome: Outcome) -> dg.AssetsDefinition:
    def body(request: Request) -> None:
        label_cutoff(request, target, kind)

    def find(study: StudyFolder, cutoff: date) -> list[Labelling]:
        """Whole rounds, under the study's instrument or else under a superseded one."""
        rounds = map(study.ledger.labellings().get, target.to_label(study, kind, cutoff))
        entries = [entry for entry in rounds if entry and entry.complete]
        return [entry for entry in entries if entry.instrument == target.instrument(study.settings, kind)] or entries

    def show(study: StudyFolder, entries: Sequence[Labelling]) -> Metadata:
        facts = {
            "instrument": str(entries[0].instrument),
            target.label: sum(int(read_round(study, entry)["addressed"].sum()) for entry in entries),
            "unlabelled": sum(entry.unlabelled for entry in entries),
        }
        if early := next((entry for entry in entries if not entry.closed), None):
            facts = note(f"provisional: seen through {early.observed_through}, and final on {early.window_end}") | facts
        return facts | describe(*(read_round(study, entry, outcome.table) for entry in entries))

    body.__name__, body.__doc__ = outcome.asset, outcome.description
    return cutoff_asset(outcome.table, [target.asset], Stored(find, show), outcome.job, "outcomes")(body)


OUTCOME_ASSETS = [outcome_asset(target, *named) for target in all_targets() for named in target.outcomes.items()]
