"""Checking stored data against the ledger."""

from collections.abc import Iterable

import polars as pl

from qforecast_assets.common.errors import NotYetError, QforecastError
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import table_of
from qforecast_assets.study.storage.version_ids import version_ids

BEFORE_LABELLING = (tables.QUESTIONS, tables.EVIDENCE, tables.PREDICTIONS, tables.RADII)
TEXTS_AT_ONCE = 200_000


def require_intact_seals(study: StudyFolder, cohort: Cohort, instrument: str, everything: bool = False) -> None:
    seals = study.ledger.seals_before(instrument, cohort)
    if not seals:
        raise NotYetError(f"{cohort} is not sealed, and no label is made before the seal. Seal it first.")
    study.require_sealed_settings()
    for part in sorted({part for seal in seals for part in seal.digests}):
        if everything or table_of(part) in BEFORE_LABELLING:
            study.store.read_frozen(part)


def part_faults(study: StudyFolder, parts: Iterable[str]) -> list[str]:
    """What is wrong with these frozen parts, or with the paper texts that they refer to."""
    faults, texts = [], [pl.Series("version_id", [], pl.String)]
    for part in parts:
        try:
            frame = study.store.read_frozen(part)
        except QforecastError as error:
            faults.append(str(error))
            continue
        if "version_id" in frame.columns:
            texts = [pl.concat([*texts, frame["version_id"]]).unique()]
    return faults + text_faults(study, texts[0])


def text_faults(study: StudyFolder, wanted: pl.Series) -> list[str]:
    changed, parts = 0, study.store.parts(tables.PAPER_VERSIONS)
    for start in range(0, len(wanted), TEXTS_AT_ONCE):
        ids = wanted.slice(start, TEXTS_AT_ONCE)
        stored = study.store.query(
            tables.PAPER_VERSIONS, parts, "FROM stored SEMI JOIN ids USING (version_id)", ids=ids.to_frame()
        )
        changed += len(ids) - stored["version_id"].n_unique() + int((version_ids(stored) != stored["version_id"]).sum())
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
