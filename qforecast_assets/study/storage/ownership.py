"""Which names and files are ours to write. Everything else is the user's, and is left alone."""

import os
import re
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.study.storage.tables import TABLES

STUDY_NAMES = [
    *("qforecast.toml", "ledger.jsonl", "ledger.head", "corpus.json", "spend.jsonl", "report.html"),
    *("warehouse.duckdb", "warehouse.duckdb.wal", "bundles", "dagster", "derived", "locks", "timestamps"),
    *(f"data/{table}" for table in TABLES),
]
# Endings that say that the user expects a table, a document, a picture or an archive. Any other dot is part of a name.
FILE_SUFFIXES = {
    *(".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".parquet", ".arrow", ".feather", ".xls", ".xlsx", ".ods"),
    *(".db", ".ddb", ".duckdb", ".sql", ".sqlite", ".sqlite3", ".h5", ".hdf", ".ris", ".bib", ".nbib"),
    *(".txt", ".md", ".tex", ".htm", ".html", ".pdf", ".doc", ".docx", ".ppt", ".pptx", ".toml", ".yaml", ".yml"),
    *(".png", ".svg", ".eps", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp"),
    *(".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar"),
}
# The one arXiv category that has such an ending.
DATABASES_CATEGORY = r"(?i)(?<![a-z])cs\.db$"
CLAIMED_FILES = ".qforecast-files"
# Every release's pages begin with these, so the templates must keep them.
PAGE_HEAD = rb'<!doctype html>.*?<meta http-equiv="Content-Security-Policy" content="default-src \'none\';.*?'
PAGE_MARKS = {
    "page of scores": rb'<meta name="generator" content="qforecast scores">',
    "report": rb'<div class="soft">qforecast report ',
    "packet": rb"<title>Did later papers take up these questions\?</title>",
}


def require_page_or_nothing(path: Path, kind: str) -> None:
    """A page may replace only an earlier one of its kind."""
    if not os.path.lexists(path):
        return
    if not (path.is_file() and re.match(PAGE_HEAD + PAGE_MARKS[kind], path.read_bytes(), re.DOTALL)):
        raise QforecastError(f"{path} is not a qforecast {kind}, and would be overwritten. Move or rename it.")


def claim_files(folder: Path, names: list[str]) -> None:
    """A PDF or a CSV file bears no mark of ours, so the folder keeps a list of those that may be replaced."""
    require_folder_name(folder)
    listing = folder / CLAIMED_FILES
    ours = set(listing.read_text().splitlines()) if listing.is_file() else set()
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            raise QforecastError(f"{folder / name} is not qforecast's, and would be overwritten. Move or rename it.")
    write_atomically(listing, "\n".join(sorted(ours.union(names))).encode())


def holds_schema(path: Path, schema: pl.Schema) -> bool:
    """Whether this is a Parquet file with just these columns."""
    try:
        return pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema() == schema
    except OSError, pl.exceptions.PolarsError:
        return False


def require_folder_name(path: Path, remedy: str = "Give a name without that ending.") -> None:
    if path.is_dir():
        return
    if os.path.lexists(path):
        raise QforecastError(f"{path} is a file, and a folder is needed. Give another name.")
    if path.suffix.lower() in FILE_SUFFIXES and not re.search(DATABASES_CATEGORY, path.name):
        raise QforecastError(f"{path} would be a folder, not a {path.suffix} file. {remedy}")


def storage_holding(root: Path, path: Path) -> Path | None:
    """Which of a study's own files or folders the path is in, if any."""
    return next((root / name for name in STUDY_NAMES if path.resolve().is_relative_to((root / name).resolve())), None)


def require_outside_storage(root: Path, path: Path) -> None:
    """What is put under a study's own names would be mistaken for its data, or removed as scratch."""
    if own := storage_holding(root, path):
        raise QforecastError(f"The study keeps {own} for itself. Give a name outside it.")


def require_report_target(root: Path, out: Path | None, figures: Path | None = None) -> None:
    if figures:
        require_folder_name(figures)
        require_outside_storage(root, figures)
    own = root / "report.html"
    require_page_or_nothing(own, "report")
    if out and out.resolve() != own.resolve():
        if out.suffix.lower() not in (".html", ".htm"):
            raise QforecastError(
                f"The report is HTML, and {out} does not end in .html. For a PDF, print it from a browser."
            )
        require_page_or_nothing(out, "report")
        require_outside_storage(root, out)
