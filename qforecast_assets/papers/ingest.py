"""Adding papers to a study. Doing it twice changes nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

import polars as pl
from tqdm import tqdm

from qforecast_assets.errors import QforecastError
from qforecast_assets.inputs.values import DateReader
from qforecast_assets.papers.completeness import advance_complete_day, check_declared_day, inferred_day
from qforecast_assets.papers.rows import file_rows, sort_out
from qforecast_assets.papers.versions import add_versions, query_versions
from qforecast_assets.storage.store import digest_frame
from qforecast_assets.storage.tables import REJECTED_ROWS
from qforecast_assets.study.folder import Study


@dataclass
class Tally:
    """What became of every row."""

    added: int = 0
    unchanged: int = 0
    outside_field: int = 0
    rejected: pl.DataFrame = field(default_factory=REJECTED_ROWS.empty)
    newest: date = date.min
    last_edit: date | None = None


def ingest_rows(study: Study, batches: Iterable[pl.DataFrame], origin: str, tally: Tally) -> None:
    """Commit each batch as it comes, so that an interruption loses nothing."""
    dates, seen = DateReader(origin), set[str]()
    for rows in batches:
        batch = sort_out(rows, study.field, dates)
        papers, repeats = split_repeats(batch.papers, seen)
        new = add_versions(study, papers)
        rejected = REJECTED_ROWS.conform(pl.concat([batch.rejected, repeats]).sort("row"), file=origin)
        if not rejected.is_empty():
            study.store.write(REJECTED_ROWS, [digest_frame(rejected)[:16]], rejected)
        tally.added += len(new)
        tally.unchanged += len(papers) - len(new)
        tally.outside_field += batch.outside_field
        tally.rejected = pl.concat([tally.rejected, rejected])
        tally.newest = max([tally.newest, *papers["published"].top_k(1)])
        tally.last_edit = max(filter(None, [tally.last_edit, batch.last_edit]), default=None)


def split_repeats(papers: pl.DataFrame, seen: set[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A second row for one paper and version date is listed, not stored."""
    first = []
    for key in papers.select(
        pl.format("{} {}", "paper_id", pl.col("revised").fill_null(date.min))
    ).to_series():
        first.append(key not in seen)
        seen.add(key)
    keep = pl.Series(first, dtype=pl.Boolean)
    repeats = papers.filter(~keep).select("paper_id", reason=pl.lit("an earlier row has this id"), row="_row")
    return papers.filter(keep), repeats


def ingest_files(study: Study, paths: Sequence[Path], complete_through: date | None = None) -> Tally:
    if complete_through:
        check_declared_day(study, complete_through)
    tally = Tally()
    for path in paths:
        with tqdm(desc=f"Reading {path.name}", unit=" rows", disable=None, leave=False) as bar:
            ingest_rows(study, counted(file_rows(path), bar), path.name, tally)
    if paths and tally.added + tally.unchanged == 0:
        reasons = [f"row {row}: {reason}" for row, reason in tally.rejected["row", "reason"].head(1).rows()]
        outside = [f"{tally.outside_field:,} rows are outside {study.field.name}"] * bool(tally.outside_field)
        raise QforecastError(f"No paper could be used ({'; '.join(outside + reasons)}).")
    settle_complete_day(study, tally, complete_through)
    return tally


def counted(batches: Iterable[pl.DataFrame], bar: tqdm) -> Iterable[pl.DataFrame]:
    for batch in batches:
        yield batch
        bar.update(len(batch))


def settle_complete_day(study: Study, tally: Tally, declared: date | None) -> None:
    state = study.corpus_state
    if declared:
        newest = query_versions(study, "SELECT max(published) FROM stored").item()
        if newest is None:
            raise QforecastError("The study has no papers yet. Give `ingest` a file.")
        study.update_corpus_state(complete_through=declared, newest_when_declared=newest)
    elif state.from_arxiv and not tally.last_edit:
        # Only a finished harvest, or a whole snapshot, says how far arXiv's papers are complete.
        return
    elif tally.newest > (state.newest_when_declared or date.min) and (day := inferred_day(study)):
        if tally.last_edit:
            # arXiv's own snapshots lack the papers that were submitted but not yet announced.
            day = min(day, tally.last_edit - timedelta(days=study.settings.services.announcement_delay_days))
        advance_complete_day(study, day)
