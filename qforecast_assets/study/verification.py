"""Checking stored data against the ledger."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import table_of
from qforecast_assets.study.storage.version_ids import version_ids

BEFORE_LABELLING = (
    tables.QUESTIONS,
    tables.EVIDENCE,
    tables.PREDICTIONS,
    tables.QUERIES,
    tables.COVERAGE,
    tables.RADII,
)
NO_TEXTS = pl.Series("version_id", [], pl.String)
# More threads, or more parts at once, would gain little and take more memory.
THREADS, PARTS_AT_ONCE = 2, 10


def require_intact(study: StudyFolder, seals: Iterable[Seal], everything: bool = False) -> None:
    study.require_sealed_settings()
    for part in sorted({part for seal in seals for part in seal.digests}):
        if everything or table_of(part) in BEFORE_LABELLING:
            study.store.read_frozen(part)


def ids_of(frame: pl.DataFrame) -> pl.Series:
    """A copy, since a column from DuckDB keeps all the others in memory."""
    return frame.get_column("version_id", default=NO_TEXTS) + ""


def part_faults(study: StudyFolder, parts: Iterable[str]) -> list[str]:
    """What is wrong with these frozen parts, or with the paper texts that they refer to."""

    def check(part: str) -> pl.Series | str:
        try:
            return ids_of(study.store.read_frozen(part))
        except QforecastError as error:
            return str(error)

    with ThreadPoolExecutor(THREADS) as threads:
        found = list(threads.map(check, parts))
    wanted = pl.concat([NO_TEXTS, *(ids for ids in found if isinstance(ids, pl.Series))]).unique()
    return [fault for fault in found if isinstance(fault, str)] + text_faults(study, wanted)


def text_faults(study: StudyFolder, wanted: pl.Series) -> list[str]:
    if wanted.is_empty():
        return []
    parts = study.store.parts(tables.PAPER_VERSIONS)

    def check(start: int) -> pl.DataFrame:
        sql = "FROM stored SEMI JOIN ids USING (version_id)"
        stored = study.store.query(
            tables.PAPER_VERSIONS, parts[start : start + PARTS_AT_ONCE], sql, ids=wanted.to_frame()
        )
        return stored.select(ids_of(stored), changed=version_ids(stored) != stored["version_id"])

    with ThreadPoolExecutor(THREADS) as threads:
        found = pl.concat(threads.map(check, range(0, max(len(parts), 1), PARTS_AT_ONCE)))
    changed = len(wanted) - found["version_id"].n_unique() + int(found["changed"].sum())
    problem = f"Table paper_versions has {changed} sealed text(s) changed or missing. Restore it from a copy."
    return [problem] if changed else []


def study_faults(study: StudyFolder) -> list[str]:
    """Empty if the chain, every frozen part, every sealed text and the fixed settings are as recorded."""
    faults = part_faults(study, study.ledger.frozen_parts())
    try:
        study.require_sealed_settings()
    except QforecastError as error:
        faults.append(str(error))
    return faults
