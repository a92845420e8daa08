"""Adding papers to a study from any source."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from pathlib import Path

from qforecast_assets.common.errors import QforecastError, UnavailableError
from qforecast_assets.literature.papers.completeness import (
    declare_complete_day,
    infer_after_files,
    record_earliest_paper,
    validate_declared_day,
)
from qforecast_assets.literature.papers.identifiers import LISTED_SHARE
from qforecast_assets.literature.papers.ingest import Tally
from qforecast_assets.literature.papers.source import PAPER_SOURCES, Files
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import attention_days

HARVEST = "The harvest"


def ingest_papers(
    study: StudyFolder,
    paths: Sequence[Path] = (),
    complete_through: date | None = None,
    source: str = "files",
    columns: Mapping[str, str] | None = None,
    correct: bool = False,
) -> Tally:
    if correct and not paths:
        raise QforecastError("Name the file that holds the corrections.")
    if complete_through:
        validate_declared_day(study, complete_through)
    chosen = PAPER_SOURCES[source]
    with study.lock("ingest"):
        before = count_copies(study)
        with noting_unfinished(study) if chosen.keeps_current else nullcontext():
            tally = chosen.ingest(study, Files(paths, columns or {}, correct))
        tally.merged = min(tally.added, max(0, count_copies(study) - before))
        tally.added -= tally.merged
        record_earliest_paper(study)
        record_references(study)
        if chosen.keeps_current:
            study.update_corpus_state(source=source)
        if complete_through:
            declare_complete_day(study, complete_through)
        elif tally.used and not chosen.keeps_current:
            infer_after_files(study, tally.newest, tally.last_edit)
    return tally


@contextmanager
def noting_unfinished(study: StudyFolder) -> Iterator[None]:
    """Noted first, so that a harvest that is killed is taken up again too."""
    study.note_wait(HARVEST, "It has not come to its end.")
    try:
        yield
    except QforecastError as error:
        can_go_on = isinstance(error, UnavailableError) and study.corpus_state.source
        study.note_wait(HARVEST, str(error) if can_go_on else None)
        raise
    study.note_wait(HARVEST, None)


def harvest_waits(study: StudyFolder) -> bool:
    state = study.corpus_state
    return bool(state.source) and HARVEST in state.waits


def count_copies(study: StudyFolder) -> int:
    merged = read_history(study).drop_nulls("merged_on")[["version_id"]]
    sql = "SELECT count(DISTINCT version_id) FROM stored SEMI JOIN merged USING (version_id) WHERE cut_from IS NULL"
    return int(query_versions(study, sql, merged=merged).item())


def record_references(study: StudyFolder) -> None:
    listed = query_versions(study, "SELECT version_id FROM stored WHERE referenced_works IS NOT NULL")
    papers = read_history(study)["version_id", "paper_id"]
    count = papers.join(listed, on="version_id", how="semi")["paper_id"].n_unique()
    is_usual = count > 0 and count >= LISTED_SHARE * papers["paper_id"].n_unique()
    study.update_corpus_state(has_references=is_usual or study.corpus_state.has_references)


def harvested_source(study: StudyFolder) -> str:
    """Where papers come from when no file is named."""
    return "openalex" if study.field.openalex else study.corpus_state.source or "arxiv"


def days_read(study: StudyFolder) -> list[set[date]]:
    """The last days of the study's windows, in the order in which a run comes to them."""
    # Subfields and embedders are fitted on the papers of the first day, and serve every cutoff.
    groups = [{study.fitted_through or study.first_day}]
    for cutoff in study.cutoffs:
        groups.append(attention_days(study, cutoff) if study.settings.attention else {cutoff})
        groups.append({min(study.window_end(cutoff), study.complete_through or date.max)})
    return groups


def fetch_earlier_versions(study: StudyFolder, *days: date) -> None:
    """For these days and, so that the corpus changes once and not at every step, ahead for the study's windows."""
    source = study.corpus_state.source
    if source and (fetch := PAPER_SOURCES[source].fetch_earlier_versions):
        first, *later = days_read(study)
        fetch(study, first.union(days), set().union(*later))


def fetching_versions_ahead(study: StudyFolder) -> AbstractContextManager[None]:
    """Within it, the source is asked for earlier versions while other work goes on."""
    source = study.corpus_state.source
    if source and study.complete_through and (fetching := PAPER_SOURCES[source].fetching_ahead):
        return fetching(study, days_read(study))
    return nullcontext()
