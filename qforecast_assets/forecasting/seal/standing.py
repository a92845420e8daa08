"""How much a new seal proves (rules 4 and 11)."""

from datetime import UTC, date, datetime

from qforecast_assets.common.dates import share_elapsed, today
from qforecast_assets.common.text.sameness import share_a_question
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Created, Entry, Labelling, Seal, Standing
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import PROSPECTIVE_BEFORE
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name


def standing_at_sealing(study: StudyFolder, cohort: Cohort, trained_on: Instrument, designed_on: bool) -> Standing:
    imported = study.ledger.imports().get(cohort)
    # Our own pipeline cannot look at labels. Whoever made an outside forecast, or chose its questions, could.
    hindsight = datetime.max.replace(tzinfo=UTC) if trained_on.is_outside else imported.at if imported else None
    if designed_on or outcome_was_known(study, cohort, trained_on, hindsight):
        return "dev"
    return "prospective" if is_early(cohort.cutoff, study.window_end(cohort.cutoff), latest_day(study)) else "fresh"


def is_early(cutoff: date, window_end: date, day: date | None) -> bool:
    return share_elapsed(cutoff, window_end, day) < PROSPECTIVE_BEFORE


def latest_day(study: StudyFolder) -> date:
    """Today, unless the study's own papers or entries show that the clock is behind."""
    newest_paper = query_versions(study, "SELECT max(coalesce(published_from, published)) FROM stored").item()
    entered = [entry.at.date() for entry in study.ledger.entries(Entry) if not isinstance(entry, Created)]
    return max(filter(None, [today(), study.complete_through, newest_paper, *entered]))


def is_of_archive(study: StudyFolder, archive: str, cutoff: date) -> bool:
    """Whether the field draws on an archive of arXiv: by its name, its categories, or most of its papers so far."""
    named = [study.field.name, *(category.lower().partition(".")[0] for category in study.field.categories)]
    listed = f"regexp_matches(coalesce(categories, ''), '(^| ){archive}([. ]|$)') OR paper_id LIKE '{archive}/%'"
    sql = f"SELECT coalesce(avg(({listed})::INT), 0) FROM stored WHERE published <= DATE '{cutoff}'"
    return archive in named or query_versions(study, sql).item() > 0.5


def outcome_was_known(study: StudyFolder, cohort: Cohort, trained_on: Instrument, hindsight: datetime | None) -> bool:
    """Whether one of its questions has a label at this cutoff or, by `hindsight`, had one over part of its window.

    Withdrawn labels count: they were seen. Without hindsight, only labels of the outcome that is forecast do.
    """
    same_cutoff = [
        entry
        for entry in study.ledger.entries(Labelling)
        if entry.cutoff == cohort.cutoff and entry.instrument.target == trained_on.target
    ]
    return shares_labels(
        study, cohort, same_cutoff + (overlapping_labels(study, cohort, hindsight) if hindsight else [])
    )


def overlapping_labels(study: StudyFolder, cohort: Cohort, made_by: datetime) -> list[Labelling]:
    return [
        entry
        for entry in study.ledger.entries(Labelling)
        if entry.at <= made_by
        and entry.cutoff < study.window_end(cohort.cutoff)
        and entry.observed_through > cohort.cutoff
    ]


def shares_labels(study: StudyFolder, cohort: Cohort, labellings: list[Labelling]) -> bool:
    labelled = {entry.cohort for entry in labellings}
    if cohort in labelled or not labelled:
        return bool(labelled)
    parts = [part_name(tables.QUESTIONS, other.key) for other in labelled]
    theirs = study.store.query(tables.QUESTIONS, parts, "SELECT question FROM stored")
    return share_a_question(study.store.read(tables.QUESTIONS, cohort.key)["question"], theirs["question"])


def adopted_standing(study: StudyFolder, cohort: Cohort, seal: Seal) -> Standing:
    """A bundle's seal keeps its standing, unless what is known here or in the seal itself belies it."""
    if shares_labels(study, cohort, overlapping_labels(study, cohort, seal.at)):
        return "dev"
    if seal.standing == "prospective" and not is_early(seal.cutoff, seal.window_end, seal.corpus_complete_through):
        return "fresh"
    return seal.standing
