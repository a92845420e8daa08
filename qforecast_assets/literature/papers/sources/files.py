"""Papers from the user's own files, and from folders and zips of them."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl
from tqdm import tqdm

from qforecast_assets.common.errors import QforecastError, WrongKindError
from qforecast_assets.common.reading.archives import Member, is_zip, members
from qforecast_assets.common.reading.decoding import require_file
from qforecast_assets.common.reading.reader import format_of
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.completeness import note_earlier_files, note_reach
from qforecast_assets.literature.papers.exports.export_day import day_made
from qforecast_assets.literature.papers.exports.reading import ENDINGS, chosen_columns, file_rows
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.literature.papers.sieve import field_sieve
from qforecast_assets.literature.papers.source import Files, PaperSource
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.storage.ownership import storage_holding

log = logging.getLogger("qforecast")


def ingest_files(study: StudyFolder, files: Files) -> Tally:
    tally, files = Tally(), replace(files, columns=chosen_columns(files.columns))
    for path in files.paths:
        if not path.exists():
            raise QforecastError(f"There is no file {path}.")
    note_earlier_files(study)
    for path in files.paths:
        found = members(path, study.root / "derived")
        if path.is_dir() or is_zip(path):
            ingest_collection(study, path, found, files, tally)
        else:
            ingest_file(study, next(found), path.name, files, tally)
    if not tally.used and (tally.outside_field or len(tally.rejected) > tally.no_abstract):
        causes = [f"row {row}: {reason}" for row, reason in tally.faulty["row", "reason"].head(1).rows()]
        if tally.outside_field:
            causes.insert(0, f"{tally.outside_field:,} rows are outside {study.field.name}")
        raise QforecastError(f"No paper could be used ({'; '.join(causes)}).")
    return tally


def ingest_collection(study: StudyFolder, path: Path, found: Iterable[Member], files: Files, tally: Tally) -> None:
    """Files that hold no papers are passed over. One that is damaged stops it."""
    others, refusals, read = 0, [], 0
    for member in found:
        if format_of(member.path) not in ENDINGS or is_kept_by_a_study(member.path):
            others += 1
            continue
        try:
            ingest_file(study, member, str(member.path.relative_to(path.parent)), files, tally)
            read += 1
        except WrongKindError as error:
            refusals.append(str(error))
    if not read:
        raise QforecastError(f"{path} holds no file of papers. {''.join(refusals[:1])}".strip())
    report_passed_over(refusals, others)


def is_kept_by_a_study(path: Path) -> bool:
    """Its own tables would be taken for corrections."""
    return any(storage_holding(folder, path) for folder in path.parents if (folder / SETTINGS_FILE).is_file())


def report_passed_over(refusals: Sequence[str], others: int) -> None:
    for refusal in refusals[:5]:
        log.warning("Passed over: %s", refusal)
    if more := others + len(refusals[5:]):
        log.warning("Passed over %s other file(s) that are no tables or exports of papers.", f"{more:,}")


def origin_of(path: Path) -> str:
    """A file is known by what it holds, since a newer export is often saved over an older one."""
    require_file(path, LAYOUT.max_bytes)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def ingest_file(study: StudyFolder, member: Member, name: str, files: Files, tally: Tally) -> None:
    used, rejected, newest = tally.used, len(tally.rejected), tally.newest
    exported: set[str] = set()

    def noted(batches: Iterable[pl.DataFrame], bar: tqdm) -> Iterable[pl.DataFrame]:
        for batch in batches:
            exported.update(batch["exported_on"].drop_nulls().unique())
            yield batch
            bar.update(len(batch))

    # So that it is this file's own for a while.
    tally.newest = date.min
    with member.open() as path, tqdm(desc=f"Reading {name}", unit=" rows", disable=None, leave=False) as bar:
        rows = file_rows(path, files.columns, origin_of(path), field_sieve(study.field, tally, name))
        try:
            ingest_rows(study, noted(rows, bar), name, tally, files.correct)
        finally:
            if tally.newest > date.min:
                note_reach(study, tally.newest, day_made(exported, member.saved, tally.newest))
            tally.newest = max(tally.newest, newest)
    if tally.used == used and (reasons := tally.rejected["reason"][rejected:].to_list()):
        log.warning("%s gave no paper. Its first record was rejected: %s.", name, reasons[0])


PAPER_SOURCE = PaperSource(ingest_files)
