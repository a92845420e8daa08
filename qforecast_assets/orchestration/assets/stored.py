"""The usual ways of finding an asset's work in a study."""

from collections.abc import Callable, Iterable
from datetime import date

import polars as pl

from qforecast_assets.orchestration.assets.by_cutoff import Stored
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.study.storage.tables import Table
from qforecast_assets.targets.target import Target


def cohort_parts(study: StudyFolder, table: Table, cohorts: Iterable[Cohort]) -> list[str]:
    starts = tuple(f"{part_name(table, cohort.key)}," for cohort in cohorts)
    return [part for part in study.store.parts(table) if f"{part},".startswith(starts)]


def stored_rows(
    table: Table,
    cohorts: Callable[[StudyFolder, date], Iterable[Cohort]] | None = None,
    show: Callable[[pl.DataFrame], Metadata] = describe,
) -> Stored:
    """A table's parts for these cohorts or, with none, its one part for the cutoff."""

    def find(study: StudyFolder, cutoff: date) -> list[str]:
        if cohorts:
            return cohort_parts(study, table, cohorts(study, cutoff))
        return [part_name(table, [cutoff])] if study.store.has(table, [cutoff]) else []

    return Stored(find, lambda study, parts: show(study.store.read_parts(table, parts)))


def find_seals(target: Target, study: StudyFolder, cutoff: date) -> list[Seal]:
    return [seal for cohort in target.cohorts(study, cutoff) for seal in study.ledger.seals(cohort, target.name)]
