"""Where each cohort stands, from the ledger alone."""

from qforecast_assets.common.llm.spending import total_spent
from qforecast_assets.evaluation.caveats import describe_standing
from qforecast_assets.forecasting.training.eligibility import lacks_training_labels, made_in_a_hole
from qforecast_assets.literature.corpus.survey import survey
from qforecast_assets.orchestration.agenda import agenda
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.ledger.withdrawing import describe_withdrawals

COLUMNS = ["cutoff", "question_set", "stage", "standing", "labels", "timestamp", "next"]


def headline(study: StudyFolder) -> str:
    complete = f"complete through {study.complete_through}" if study.complete_through else "no papers yet"
    spent = total_spent(study)
    notes = [
        f"{study.field.name}{' (simulated)' * study.field.simulated}: {complete}.",
        f"No {study.settings.train_on} labels to train on yet." * lacks_training_labels(study),
        f"${spent:.2f} of ${study.settings.llm.budget_dollars:g} spent." * bool(spent),
    ]
    return "\n".join([" ".join(filter(None, notes)), *describe_withdrawals(study)])


def describe_labels(study: StudyFolder, entry: Labelling) -> str:
    if made_in_a_hole(study, entry):
        state = "void"
    elif survey(study).is_outdated(entry):
        state = "outdated"
    elif entry.closed:
        state = "final"
    else:
        state = "provisional" if entry.complete else "incomplete"
    return f"{entry.instrument} ({entry.labelled} {state})"


def timestamp_state(study: StudyFolder, cohort: Cohort) -> str:
    stamped = study.ledger.stamped_entries()
    covered = [any(seal is entry for entry in stamped) for seal in study.ledger.seals(cohort)]
    if not covered:
        return ""
    return "yes" if all(covered) else f"none for {covered.count(False)} of {len(covered)} seals"


def cohort_rows(study: StudyFolder) -> list[dict[str, object]]:
    steps, imports, rows = agenda(study), study.ledger.imports(), list[dict[str, object]]()
    recorded = {*imports, *(seal.cohort for seal in study.ledger.seals())}
    for cohort in sorted({*recorded, *(cohort for day in study.cutoffs for cohort in study.cohorts(day))}):
        seals = study.ledger.seals(cohort)
        labellings = [entry for (other, _), entry in study.ledger.labellings().items() if other == cohort]
        active = cohort in study.cohorts(cohort.cutoff)
        step = next((step for step in steps if step.cutoff == cohort.cutoff and active), None)
        if study.ledger.is_withdrawn(cohort):
            stage = "withdrawn"
        elif not active:
            stage = "imported for training"
        elif seals:
            stage = ("labelled" if labellings else "sealed") + ("" if any(s.model for s in seals) else ", no forecast")
        else:
            stage = "waiting" if step and step.waits_for else "ready"
        cells = [
            *(cohort.cutoff, cohort.question_set, stage, describe_standing(study, seals, labellings)),
            ", ".join(describe_labels(study, entry) for entry in labellings),
            timestamp_state(study, cohort),
            (step.waits_for or f"`run` will {step.job} it") if step else "",
        ]
        rows.append(dict(zip(COLUMNS, cells, strict=True)))
    return rows
