"""Writing one round of labels. Earlier rounds stay on record."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import digest_frame, part_name


def record_round(
    study: StudyFolder,
    cohort: Cohort,
    instrument: str,
    labels: pl.DataFrame,
    details: Mapping[tables.Table, pl.DataFrame] | None = None,
    **facts: Any,
) -> None:
    """`facts` are the other fields of a Labelling. The round counts from the moment the ledger has it."""
    with study.ledger.lock():
        earlier = study.ledger.labellings().get((cohort, instrument))
        number = earlier.round + 1 if earlier else 1
        entry = Labelling(
            **cohort.columns, instrument=Instrument(instrument), round=number, labelled=len(labels), **facts
        )
        constants = entry.model_dump() | {"closed": entry.closed, "labelled_at": entry.at.replace(tzinfo=None)}
        for table, frame in {tables.CANDIDATES: pl.DataFrame(), **(details or {}), tables.LABELS: labels}.items():
            wanted = {name: value for name, value in constants.items() if name in table.columns}
            written = study.store.write(table, round_key(entry), frame, (), **wanted)
            entry.digests[part_name(table, round_key(entry))] = digest_frame(written)
        study.ledger.append([entry])


def round_key(entry: Labelling) -> tuple[object, ...]:
    return *entry.cohort.key, entry.instrument, entry.round


def read_round(study: StudyFolder, entry: Labelling, table: tables.Table = tables.LABELS) -> pl.DataFrame:
    return study.store.read_frozen(part_name(table, round_key(entry)))
