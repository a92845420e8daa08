"""How much a new seal proves (rules 4 and 11)."""

from datetime import UTC, date, datetime

from qforecast_assets.common.dates import share_elapsed, today
from qforecast_assets.common.text.sameness import share_a_question
from qforecast_assets.forecasting.predictions.model import MODELS
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE
from qforecast_assets.study.ledger.entries import Created, Entry, Labelling, Seal, Standing, is_attention
from qforecast_assets.study.rules import PROSPECTIVE_BEFORE
from qforecast_assets.study.settings import GROWTH, PUBLISHED_HORIZON_YEARS
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name


def standing_of(study: StudyFolder, cohort: Cohort, model: str | None, trained_on: str) -> Standing:
    imported = study.ledger.imports().get(cohort)
    # Our own pipeline cannot look at labels. Whoever made an outside forecast, or chose its questions, could.
    hindsight = datetime.max.replace(tzinfo=UTC) if trained_on == OUTSIDE else imported.at if imported else None
    if was_designed_on(study, cohort.cutoff, model) or outcome_was_known(study, cohort, trained_on, hindsight):
        return "dev"
    return "prospective" if is_early(cohort.cutoff, study.window_end(cohort.cutoff), latest_day(study)) else "fresh"


def is_early(cutoff: date, window_end: date, day: date | None) -> bool:
    return share_elapsed(cutoff, window_end, day) < PROSPECTIVE_BEFORE


def latest_day(study: StudyFolder) -> date:
    """Today, unless the study's own papers or entries show that the clock is behind."""
    newest_paper = query_versions(study, "SELECT max(coalesce(published_from, published)) FROM stored").item()
    entered = [entry.at.date() for entry in study.ledger.entries(Entry) if not isinstance(entry, Created)]
    return max(filter(None, [today(), study.complete_through, newest_paper, *entered]))


def was_designed_on(study: StudyFolder, cutoff: date, model: str | None) -> bool:
    if model == GROWTH:
        return (study.field.name, study.settings.horizon_years) == ("hep-th", 2) and cutoff.year in range(1997, 2001)
    return (
        (study.field.name, study.settings.horizon_years) == ("astro-ph", PUBLISHED_HORIZON_YEARS)
        and (cutoff.month, cutoff.day) == (12, 31)
        and model in MODELS.names
        and cutoff.year in MODELS[str(model)].designed_on
    )


def outcome_was_known(study: StudyFolder, cohort: Cohort, trained_on: str, hindsight: datetime | None) -> bool:
    """Whether one of its questions has a label at this cutoff or, by `hindsight`, had one over part of its window.

    Withdrawn labels count: they were seen. Without hindsight, only labels of the outcome that is forecast do.
    """
    same_cutoff = [
        entry
        for entry in study.ledger.entries(Labelling)
        if entry.cutoff == cohort.cutoff and is_attention(entry.instrument) == is_attention(trained_on)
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
