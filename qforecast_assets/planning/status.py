"""Where each cohort stands, from the ledger alone."""

from datetime import date

import polars as pl

from qforecast_assets.evaluation.standing import standing_of
from qforecast_assets.literature.corpus.audit import corpus_audit, made_in_a_hole
from qforecast_assets.planning.agenda import Step, agenda
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.sealed import timestamp_state
from qforecast_assets.targets.target import all_targets
from qforecast_assets.targets.uptake.training.eligibility import lacks_training_labels

COLUMNS = {
    "cutoff": pl.Date,
    **dict.fromkeys(["question_set", "stage", "standing", "labels", "timestamp", "next"], pl.String),
}


def headline(study: StudyFolder) -> str:
    field = field_name(study.field, study.root) + (" (simulated)" if study.field.simulated else "")
    notes = [
        f"{field}: complete through {study.complete_through}." if study.complete_through else f"{field}: no papers yet."
    ]
    if lacks_training_labels(study):
        notes.append(f"No {study.settings.train_on} labels to train on yet.")
    if spent := study.dollars_spent:
        notes.append(f"${spent:.2f} of ${study.settings.llm.budget_dollars:g} spent.")
    return "\n".join([" ".join(notes), *service_waits(study)])


def service_waits(study: StudyFolder) -> list[str]:
    state = study.corpus_state
    return [f"{work} waits for the next `run`, or the UI. {why}" for work, why in state.waits.items() if state.source]


def describe_labels(study: StudyFolder, entry: Labelling) -> str:
    if made_in_a_hole(study, entry):
        state = "void"
    elif corpus_audit(study).is_outdated(entry):
        state = "outdated"
    elif entry.closed:
        state = "final"
    else:
        state = "provisional" if entry.complete else "incomplete"
    return f"{entry.instrument} ({entry.labelled} {state})"


def cohorts_at(study: StudyFolder, cutoff: date) -> set[Cohort]:
    return {cohort for target in all_targets() for cohort in target.cohorts(study, cutoff)}


def stage_of(study: StudyFolder, cohort: Cohort, labelled: bool, step: Step | None) -> str:
    seals = study.ledger.all_seals(cohort)
    if study.ledger.is_withdrawn(cohort):
        return "withdrawn"
    if cohort not in cohorts_at(study, cohort.cutoff):
        return "imported for training"
    if not seals:
        return "waiting" if step and step.waits_for else "ready"
    stage = "labelled" if labelled else "sealed"
    return stage if any(seal.model for seal in seals) else f"{stage}, no forecast"


def next_action(job: str) -> str:
    """`label` gives "label it", and `count_attention` "count its attention"."""
    return job.replace("_", " its ", 1) if "_" in job else f"{job} it"


def status_table(study: StudyFolder) -> pl.DataFrame:
    steps, rows = agenda(study), []
    recorded = {*study.ledger.imports(), *(seal.cohort for seal in study.ledger.all_seals())}
    for cohort in sorted({*recorded, *(cohort for day in study.cutoffs for cohort in cohorts_at(study, day))}):
        labellings = [entry for (other, _), entry in study.ledger.labellings().items() if other == cohort]
        step = next((step for step in steps if cohort in step.cohorts), None)
        rows.append(
            cohort.columns
            | {
                "stage": stage_of(study, cohort, bool(labellings), step),
                "standing": str(standing_of(study, study.ledger.all_seals(cohort), labellings)),
                "labels": ", ".join(describe_labels(study, entry) for entry in labellings),
                "timestamp": timestamp_state(study, cohort),
                "next": (step.waits_for or f"`run` will {next_action(step.job)}") if step else "",
            }
        )
    return pl.DataFrame(rows, COLUMNS)
