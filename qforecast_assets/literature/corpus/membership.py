"""Keeping each stored text's subfields up to date."""

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.scratch import code_digest
from qforecast_assets.literature.corpus.subfields import assign_subfields
from qforecast_assets.literature.papers.stored_history import refresh_history
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.study.storage.tables import PAPER_VERSIONS, VERSION_SUBFIELDS


def refresh_subfields(study: StudyFolder) -> list[str]:
    """Assign each stored part once per field file. Returns the names of the assignments."""
    store, current = study.store, []
    with study.lock("papers"):
        refresh_history(study)
        for part in store.parts(PAPER_VERSIONS):
            key = *part.partition("/")[2].split(","), digest_of([study.field.digest, code_digest()])[:12]
            current.append(part_name(VERSION_SUBFIELDS, key))
            if not store.has(VERSION_SUBFIELDS, key):
                papers = store.read_parts(PAPER_VERSIONS, [part])
                members = assign_subfields(papers, study.field)
                store.write(VERSION_SUBFIELDS, key, members.with_columns(papers["version_id"][members["index"]]))
        for outdated in set(store.parts(VERSION_SUBFIELDS)) - set(current):
            store.path(outdated).unlink()
    return current
