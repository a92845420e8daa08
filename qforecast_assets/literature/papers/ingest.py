"""Adding papers to a study. Doing it twice changes nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.corrections import (
    ADDED,
    CORRECTED,
    OUTRANKED,
    UNCHANGED,
    add_versions,
    stored_spellings,
)
from qforecast_assets.literature.papers.rows import NO_ABSTRACT, validate_rows
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.store import digest_frame
from qforecast_assets.study.storage.tables import REJECTED_ROWS


@dataclass
class Tally:
    """What became of every row."""

    added: int = 0
    corrected: int = 0
    unchanged: int = 0
    # Undated texts of papers whose dated texts are held.
    outranked: int = 0
    # Further records of papers that are held.
    merged: int = 0
    outside_field: int = 0
    rejected: pl.DataFrame = field(default_factory=REJECTED_ROWS.empty)
    # Of the rows that were used, the notices of withdrawal.
    withdrawn: int = 0
    newest: date = date.min
    last_edit: date | None = None

    @property
    def used(self) -> int:
        return self.added + self.corrected + self.unchanged + self.outranked + self.merged

    @property
    def faulty(self) -> pl.DataFrame:
        """The rejected rows that lack more than an abstract."""
        return self.rejected.filter(pl.col("reason") != NO_ABSTRACT)

    @property
    def no_abstract(self) -> int:
        return len(self.rejected) - len(self.faulty)

    def note_edit(self, day: date | None) -> None:
        self.last_edit = max(filter(None, [self.last_edit, day]), default=None)


def ingest_rows(study: StudyFolder, batches: Iterable[pl.DataFrame], origin: str, tally: Tally) -> None:
    """Commit each batch as it comes, so that an interruption loses nothing."""
    dates, seen, spellings = DateReader(origin), set[int](), stored_spellings(study)
    for rows in batches:
        batch = validate_rows(rows, study.field, dates)
        papers, repeats = split_repeats(batch.papers, seen)
        arriving = pl.concat([papers, batch.dates_only], how="diagonal")
        effects = Counter(add_versions(study, arriving, spellings).head(len(papers)))
        rejected = REJECTED_ROWS.conform(pl.concat([batch.rejected, repeats]).sort("row"), file=origin)
        if not rejected.is_empty():
            study.store.write(REJECTED_ROWS, [digest_frame(rejected)[:16]], rejected)
        tally.added += effects[ADDED]
        tally.corrected += effects[CORRECTED]
        tally.unchanged += effects[UNCHANGED]
        tally.outranked += effects[OUTRANKED]
        tally.withdrawn += int(papers["withdrawn"].sum())
        tally.outside_field += batch.outside_field
        tally.rejected = pl.concat([tally.rejected, rejected])
        tally.newest = max([tally.newest, *papers["published"].top_k(1)])
        tally.note_edit(batch.last_edit)


def split_repeats(papers: pl.DataFrame, seen: set[int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Of rows that no version or revision date tells apart, the earliest is stored and the others are listed."""
    papers, first = papers.sort("published", maintain_order=True), []
    for key in papers["paper_id", "origin", "revised", "version"].hash_rows():
        first.append(key not in seen)
        seen.add(key)
    keep = pl.Series(first, dtype=pl.Boolean)
    repeats = papers.filter(~keep).select("paper_id", reason=pl.lit("an earlier row has this id"), row="_row")
    return papers.filter(keep), repeats
