"""Which assets a study has a use for."""

from datetime import date

import dagster as dg

from qforecast_assets.orchestration.assets.by_cutoff import CUTOFF_ASSETS
from qforecast_assets.study.cohort import TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE
from qforecast_assets.targets.target import all_targets, owner_of


def unused_assets(study: StudyFolder) -> frozenset[str]:
    """Those that the settings never make, and of which the ledger holds nothing."""
    settings, seals = study.settings, study.ledger.all_seals()
    labelled = {entry.instrument.kind for entry in study.ledger.labellings().values()}
    has_questions = bool(settings.own_sets or study.ledger.imports())
    jobs, targets = set(), {seal.target for seal in seals}
    for target in all_targets():
        if not target.off_because(settings) and (target.own_sets or has_questions):
            targets.add(target.name)
        if target.name not in targets:
            jobs.add(target.job)
        for kind, outcome in target.outcomes.items():
            if kind not in labelled and (target.name not in targets or outcome.unmade_because(study)):
                jobs.add(outcome.job)
    unused = {name for name, asset in CUTOFF_ASSETS.items() if asset.job in jobs}
    has_use = {
        "closed_outcomes": UPTAKE in targets,
        "placebo_check": ATTENTION in targets,
        "citation_check": "citation_labels" not in unused,
        "twin_check": study.has_twins or any(seal.question_set == TWINS for seal in seals),
        "lsa_check": UPTAKE in targets and settings.embedder != "lsa",
        "human_check": "human" in labelled,
        "planner_check": UPTAKE in targets,
    }
    return frozenset(unused | {name for name, is_used in has_use.items() if not is_used})


def selection_at(study: StudyFolder, job: str, cutoff: date) -> list[dg.AssetKey] | None:
    """A job's assets without any question set that is not drawn at this cutoff, whose skip would skip the forecast."""
    target, kind = owner_of(job)
    drawn = {name for name in target.drawn_sets(study) if Cohort(cutoff, name) in target.cohorts(study, cutoff)}
    undrawn = set(target.own_sets) - drawn
    if kind or not undrawn:
        return None
    return [dg.AssetKey(name) for name, asset in CUTOFF_ASSETS.items() if asset.job == job and name not in undrawn]
