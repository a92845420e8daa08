"""The usual ways of finding an asset's work in a study."""

from collections.abc import Callable, Iterable
from datetime import date

import polars as pl

from qforecast_assets.orchestration.assets.by_cutoff import Stored
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.storage.tables import Table
from qforecast_assets.targets.target import Target


def stored_rows(
    table: Table,
    cohorts: Callable[[StudyFolder, date], Iterable[Cohort]] | None = None,
    show: Callable[[pl.DataFrame], Metadata] = describe,
) -> Stored:
    """A table's parts for these cohorts or, with none, its one part for the cutoff."""

    def find(study: StudyFolder, cutoff: date) -> list[str]:
        return study.store.parts_under(table, [c.key for c in cohorts(study, cutoff)] if cohorts else [[cutoff]])

    return Stored(find, lambda study, parts: show(study.store.read_parts(table, parts)))


def find_seals(target: Target, study: StudyFolder, cutoff: date) -> list[Seal]:
    return [seal for cohort in target.cohorts(study, cutoff) for seal in study.ledger.seals(cohort, target.name)]
