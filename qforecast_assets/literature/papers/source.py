"""What a source of papers is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from qforecast_assets.common.registry import Registry
from qforecast_assets.literature.papers.ingest import Tally
from qforecast_assets.study.folder import StudyFolder


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path] = ()
    # Our name for a column, and the files'.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether their rows mend the exported records that the study holds of the same papers.
    correct: bool = False


@dataclass(frozen=True)
class PaperSource:
    # Stores papers with `ingest_rows`. It is given the files that the user named.
    ingest: Callable[[StudyFolder, Files], Tally]
    # Whether it is asked again every day. It then moves the completeness day itself.
    keeps_current: bool = False
    # Stores the texts that were current on the first days and, as far as it can, on the second.
    fetch_earlier_versions: Callable[[StudyFolder, Collection[date], Collection[date]], None] | None = None
    # While its context is open, asks for the texts of each group of days in turn, so that they are there when wanted.
    fetching_ahead: Callable[[StudyFolder, Sequence[Collection[date]]], AbstractContextManager[None]] | None = None


PAPER_SOURCES = Registry[PaperSource]("qforecast_assets.literature.papers.sources", "PAPER_SOURCE")
