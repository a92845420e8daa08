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
    fetch_held,
    stored_spellings,
)
from qforecast_assets.literature.papers.duplicates.namesakes import contested_ids, told_apart
from qforecast_assets.literature.papers.identifiers import NAMESAKE_MARK
from qforecast_assets.literature.papers.rows import NO_ABSTRACT, validate_rows
from qforecast_assets.literature.papers.versions import fetch_papers, query_versions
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
    # Of the papers that were added, those that came under the id of another.
    renamed: int = 0
    outside_field: int = 0
    rejected: pl.DataFrame = field(default_factory=REJECTED_ROWS.empty)
    # Of the rows that were used, those that say that their paper is withdrawn.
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


def ingest_rows(
    study: StudyFolder, batches: Iterable[pl.DataFrame], origin: str, tally: Tally, correct: bool = False
) -> None:
    """Commit each batch as it comes, so that an interruption loses nothing."""
    dates, seen, spellings = DateReader(origin), set[int](), stored_spellings(study)
    for rows in batches:
        batch = validate_rows(rows, study.field, dates)
        with study.lock("papers"):
            stored = fetch_held(study, pl.concat([batch.papers["paper_id"], batch.dates_only["paper_id"]]), spellings)
            papers = batch.papers
            if len(contested := contested_ids(papers, stored)):
                stored = pl.concat([stored, fetch_papers(study, namesakes_of(study, contested))])
                papers = told_apart(papers, stored, contested)
            papers, repeats = split_repeats(papers, seen)
            arriving = pl.concat([papers, batch.dates_only], how="diagonal")
            each = add_versions(study, arriving, spellings, stored, correct).head(len(papers))
        effects = Counter(each)
        tally.renamed += int(((each == ADDED) & papers["paper_id"].str.contains(NAMESAKE_MARK)).sum())
        rejected = REJECTED_ROWS.conform(pl.concat([batch.rejected, repeats], how="diagonal").sort("row"), file=origin)
        if not rejected.is_empty():
            # Named without the optional columns, so that it replaces the same rows stored without them.
            name = digest_frame(rejected.drop(REJECTED_ROWS.optional))[:16]
            study.store.write(REJECTED_ROWS, [name], rejected)
        tally.added += effects[ADDED]
        tally.corrected += effects[CORRECTED]
        tally.unchanged += effects[UNCHANGED]
        tally.outranked += effects[OUTRANKED]
        tally.withdrawn += int((papers["withdrawn"] | papers["withdrawn_on"].is_not_null()).sum())
        tally.outside_field += batch.outside_field
        tally.rejected = pl.concat([tally.rejected, rejected])
        tally.newest = max([tally.newest, *papers["published"].top_k(1)])
        tally.note_edit(batch.last_edit)


def namesakes_of(study: StudyFolder, ids: pl.Series) -> pl.Series:
    """The stored ids that were made from these."""
    marked = query_versions(study, "SELECT DISTINCT paper_id FROM stored WHERE contains(paper_id, '~')")["paper_id"]
    return marked.filter(marked.str.replace(NAMESAKE_MARK, "").is_in(ids.implode()) & ~marked.is_in(ids.implode()))


def split_repeats(papers: pl.DataFrame, seen: set[int]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Of rows that no version or revision date tells apart, the earliest is stored and the others are listed."""
    papers, first = papers.sort("published", maintain_order=True), []
    for key in papers["paper_id", "origin", "revised", "version"].hash_rows():
        first.append(key not in seen)
        seen.add(key)
    keep = pl.Series(first, dtype=pl.Boolean)
    repeats = papers.filter(~keep).select("paper_id", reason=pl.lit("an earlier row has this id"), row="_row")
    return papers.filter(keep), repeats
