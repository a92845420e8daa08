"""Writing one round of labels. Earlier rounds stay on record."""

from datetime import date

import polars as pl

from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import digest_frame, part_name


def record_round(
    study: StudyFolder,
    cohort: Cohort,
    instrument: str,
    labels: pl.DataFrame,
    candidates: pl.DataFrame,
    *,
    window_end: date,
    observed_through: date,
    unlabelled: int,
    complete: bool,
    imported: bool = False,
    papers_batch: int | None = None,
    citations_size: int | None = None,
) -> Labelling:
    """The round counts from the moment the ledger has it."""
    with study.ledger.lock():
        earlier = study.ledger.labellings().get((cohort, instrument))
        entry = Labelling(
            cutoff=cohort.cutoff,
            question_set=cohort.question_set,
            instrument=instrument,
            round=earlier.round + 1 if earlier else 1,
            window_end=window_end,
            observed_through=observed_through,
            labelled=len(labels),
            unlabelled=unlabelled,
            complete=complete,
            imported=imported,
            papers_batch=papers_batch,
            citations_size=citations_size,
        )
        constants = entry.model_dump() | {"closed": entry.closed, "labelled_at": entry.at.replace(tzinfo=None)}
        for table, frame in ((tables.CANDIDATES, candidates), (tables.LABELS, labels)):
            wanted = {name: value for name, value in constants.items() if name in table.columns}
            written = study.store.write(table, round_key(entry), frame, (), **wanted)
            entry.digests[part_name(table, round_key(entry))] = digest_frame(written)
        study.ledger.append([entry])
    return entry


def round_key(entry: Labelling) -> tuple[object, ...]:
    return *entry.cohort.key, entry.instrument, entry.round


def read_round(study: StudyFolder, entry: Labelling, table: tables.Table = tables.LABELS) -> pl.DataFrame:
    return study.store.read_frozen(part_name(table, round_key(entry)))
