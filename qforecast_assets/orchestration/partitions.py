"""Keeping Dagster's partitions and the study's cutoffs in step."""

from datetime import date

import dagster as dg

from qforecast_assets.study.folder import StudyFolder

CUTOFFS = dg.DynamicPartitionsDefinition(name="cutoff")
MIRRORED = "qforecast/cutoffs"


def mirror_cutoffs(instance: dg.DagsterInstance, study: StudyFolder) -> list[str]:
    """Gives each cutoff a partition. One that is deleted on either side goes from the other, unless the ledger has it.

    Returns what a user should know.
    """
    with study.lock("dagster"):
        memory, keys = instance.daemon_cursor_storage, instance.get_dynamic_partitions("cutoff")
        mirrored = memory.get_cursor_values({MIRRORED}).get(MIRRORED, "").split()
        deleted = {cutoff for cutoff in study.cutoffs if str(cutoff) in mirrored and str(cutoff) not in keys}
        if deleted:
            study.drop_cutoffs(deleted - study.recorded_cutoffs)
        current = [str(cutoff) for cutoff in study.cutoffs]
        for key in set(mirrored) - set(current):
            instance.delete_dynamic_partition("cutoff", key)
        instance.add_dynamic_partitions("cutoff", current)
        if mirrored != current:
            memory.set_cursor_values({MIRRORED: " ".join(current)})
    notes = []
    for cutoff in sorted(deleted & study.recorded_cutoffs):
        notes.append(f"{cutoff} is in the ledger, so it has come back. The job withdraw_cutoff takes it out.")
        observation = dg.AssetObservation("seal", partition=str(cutoff), metadata={"not_deleted": notes[-1]})
        instance.report_runless_asset_event(observation)
    if strays := [key for key in keys if key not in {*current, *mirrored}]:
        notes.append(f"Not cutoffs of the study: {', '.join(strays)}. Materialise any asset for one, or delete it.")
    return notes


def adopt_partition(instance: dg.DagsterInstance, study: StudyFolder, cutoff: date) -> None:
    """A partition may be a typo, so it becomes a cutoff only when someone materialises something for it."""
    if cutoff not in {*study.cutoffs, *study.ledger.withdrawn_cutoffs()}:
        study.add_cutoff(cutoff)
        mirror_cutoffs(instance, StudyFolder(study.root))
