"""Adding papers to a study from any source."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from qforecast_assets.literature.papers.completeness import (
    declare_complete_day,
    infer_after_files,
    record_earliest_paper,
    validate_declared_day,
)
from qforecast_assets.literature.papers.ingest import Tally
from qforecast_assets.literature.papers.source import PAPER_SOURCES
from qforecast_assets.study.folder import StudyFolder


def ingest_papers(
    study: StudyFolder, paths: Sequence[Path] = (), complete_through: date | None = None, source: str = "files"
) -> Tally:
    if complete_through:
        validate_declared_day(study, complete_through)
    chosen = PAPER_SOURCES[source]
    with study.lock("ingest"):
        tally = chosen.ingest(study, paths)
        record_earliest_paper(study)
        if chosen.keeps_current:
            study.update_corpus_state(source=source)
        if complete_through:
            declare_complete_day(study, complete_through)
        elif tally.used and not chosen.keeps_current:
            infer_after_files(study, tally.newest, tally.last_edit)
    return tally


def fetch_earlier_versions(study: StudyFolder, *days: date) -> None:
    """For these days and, so that the corpus changes once and not at every step, for each of the study's windows."""
    source = study.corpus_state.source
    if source and (fetch := PAPER_SOURCES[source].fetch_earlier_versions):
        fetch(study, {*days, *study.cutoffs, *map(study.window_end, study.cutoffs)})
