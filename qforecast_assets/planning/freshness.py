"""Whether the metrics and the report still reflect the ledger and the settings."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.scratch import code_digest, read_stamp, write_stamp
from qforecast_assets.literature.corpus.audit import state_of
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.damage import CHECKS, RESULTS, set_aside_damaged
from qforecast_assets.study.storage.store import table_of
from qforecast_assets.study.storage.warehouse import query_warehouse, refresh_warehouse

log = logging.getLogger("qforecast")


def results_inputs(study: StudyFolder) -> str:
    return digest_of([study.ledger.head, study.settings.model_dump(mode="json"), state_of(study), code_digest()])


def lost_results(study: StudyFolder) -> list[str]:
    """The tables that were made with the metrics, and are gone."""
    made = RESULTS if read_stamp(study.root, "metrics") else []
    return [table.name for table in made if not study.store.has(table, ["all"])]


def results_due(study: StudyFolder, name: str) -> bool:
    outdated = read_stamp(study.root, name) != results_inputs(study)
    return len(study.ledger.lines()) > 1 and (outdated or bool(lost_results(study)))


def repair_study(study: StudyFolder) -> None:
    """Afterwards the views are current, and what was damaged or lost is either made again or due."""
    if any(table_of(part) in CHECKS for part in set_aside_damaged(study.store)):
        write_stamp(study.root, "report", "")
        log.warning("`qforecast report` runs the validity checks again.")
    refresh_warehouse(study.store)
    refresh_subfields(study)


def query_study(study: StudyFolder, sql: str) -> pl.DataFrame:
    """The views of papers rest on tables that are worked out from the stored rows, so those come first."""
    with suppress(QforecastError):
        # A damaged one fails only the queries that need it.
        refresh_subfields(study)
    rows = query_warehouse(study.store, sql)
    if lost := lost_results(study):
        log.warning("Rows are missing from %s. `qforecast run` makes them again.", ", ".join(lost))
    return rows


@contextmanager
def making_results(study: StudyFolder, name: str, built_on: str | None = None) -> Iterator[None]:
    """Notes what the results were made from, as it stood before the work began."""
    with study.lock("results"):
        inputs = read_stamp(study.root, built_on) if built_on else results_inputs(study)
        yield
        write_stamp(study.root, name, inputs)
