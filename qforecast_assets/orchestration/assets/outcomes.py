"""Labels, which come only after the seal."""

from datetime import date

import dagster as dg

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.orchestration.agenda import window_obstacle
from qforecast_assets.orchestration.assets.by_cutoff import Metadata, cutoff_asset, describe, in_backfill
from qforecast_assets.outcomes.labelling import Finder, find_by_retrieval, label_cohort
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import citation_instrument, retrieval_instrument
from qforecast_assets.study.ledger.rounds import read_round
from qforecast_assets.study.storage import tables

# On a run, this tag agrees to a paid judge's labelling a changed window again.
RELABEL_TAG = "qforecast/relabel"


def label_cutoff(
    context: dg.AssetExecutionContext, study: StudyFolder, cutoff: date, instrument: str, find: Finder
) -> Metadata:
    if cutoff in study.ledger.withdrawn_cutoffs():
        return describe(no_labels_because=f"{cutoff} was withdrawn.")
    cohorts = study.cohorts(cutoff) or [Cohort(cutoff)]
    sealed = [cohort for cohort in cohorts if study.ledger.seals(cohort)]
    ready = [cohort for cohort in sealed or cohorts if cohort not in sealed or not window_obstacle(study, cohort)]
    if not ready:
        message = f"{cutoff} is {window_obstacle(study, sealed[0])}."
        if not in_backfill(context):
            raise QforecastError(message)
        # Dagster counts a partition that a backfill leaves unmade as failed, so it is made with no rows.
        return describe(no_labels_because=message)
    for cohort in ready:
        label_cohort(study, cohort, instrument, find, context.run.tags.get(RELABEL_TAG) == "true")
    entries = [study.ledger.labellings()[cohort, instrument] for cohort in ready]
    frames = [read_round(study, entry) for entry in entries]
    return describe(
        *frames,
        instrument=instrument,
        addressed=sum(int(frame["addressed"].sum()) for frame in frames),
        unlabelled=sum(entry.unlabelled for entry in entries),
        final=all(entry.closed for entry in entries),
    )


@cutoff_asset(tables.LABELS, ["seal"], "outcomes")
def labels(context: dg.AssetExecutionContext, study: StudyFolder, cutoff: date) -> Metadata:
    """Whether one of the eight nearest later papers took each question up. The seal is verified first."""
    return label_cutoff(context, study, cutoff, retrieval_instrument(study.settings), find_by_retrieval)


@cutoff_asset(tables.LABELS, ["seal"], "outcomes")
def citation_labels(context: dg.AssetExecutionContext, study: StudyFolder, cutoff: date) -> Metadata:
    """The same judge on later papers that cite a question's sources: a label that owes nothing to text search."""
    if study.settings.citations == "none":
        return describe(no_labels_because="The settings name no source of citations.")
    from qforecast_assets.outcomes.kinds.citation import find_by_citation

    return label_cutoff(context, study, cutoff, citation_instrument(study.settings), find_by_citation)
