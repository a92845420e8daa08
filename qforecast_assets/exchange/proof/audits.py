"""The rules, checked afresh from what is stored. Each audit returns the offenders at one cutoff."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import CohortEntry, Labelling, Seal
from qforecast_assets.study.rules import MAX_UNLABELLABLE
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import table_of
from qforecast_assets.study.verification import part_faults
from qforecast_assets.targets.target import TARGETS, all_targets


def rows_at(study: StudyFolder, table: tables.Table, cutoff: date, columns: str = "*") -> pl.DataFrame:
    parts = [part for part in study.store.parts(table) if part.startswith(f"{table.name}/{cutoff}")]
    return study.store.query(table, parts, f"SELECT {columns} FROM stored")


def past_window(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    members = rows_at(study, tables.CORPUS, cutoff).unique("version_id")
    return members.join(Literature(study).history, on="version_id").with_columns(
        pl.col("published").fill_null(pl.col("published_right"))
    )


def papers_precede_cutoff(study: StudyFolder, cutoff: date) -> list[str]:
    """The corpus is complete through the cutoff, and no paper of the past window is later."""
    papers = past_window(study, cutoff)
    late = papers.filter(pl.col("published") > cutoff)["paper_id"].to_list()
    return late + (
        [] if study.covers(cutoff) or papers.is_empty() else [f"complete only through {study.complete_through}"]
    )


def evidence_precedes_cutoff(study: StudyFolder, cutoff: date) -> list[str]:
    """No question quotes a paper from after the cutoff."""
    forecast = pl.col("question_set").is_in([c.question_set for t in all_targets() for c in t.cohorts(study, cutoff)])
    late = rows_at(study, tables.EVIDENCE, cutoff).filter(forecast, pl.col("published") > cutoff)
    return late["question_id"].to_list()


def training_windows_closed(study: StudyFolder, cutoff: date) -> list[str]:
    """Every training question's outcome window had ended by the cutoff."""
    rows = pl.concat(rows_at(study, table, cutoff, "question_id, window_end") for table in tables.TRAINING)
    return rows.filter(pl.col("window_end") > cutoff)["question_id"].to_list()


def seals_hold(study: StudyFolder, cutoff: date) -> list[str]:
    """The ledger is whole, the forecasts are as they were sealed, and the baselines were sealed with them."""
    seals = [seal for seal in study.ledger.all_seals() if seal.cutoff == cutoff]
    sealed = {(seal.cohort, seal.trained_on, seal.model) for seal in seals}
    unmatched = {
        f"{cohort} has no {baseline}"
        for cohort, trained_on, model in sealed
        for baseline in TARGETS[trained_on.target].baselines
        if model and not trained_on.is_outside and (cohort, trained_on, baseline) not in sealed
    }
    parts = {
        part for seal in seals for part in seal.digests if table_of(part) in (tables.QUESTIONS, tables.PREDICTIONS)
    }
    return part_faults(study, sorted(parts)) + sorted(unmatched)


def labels_follow_the_rules(study: StudyFolder, cutoff: date) -> list[str]:
    """Labels came after the seal and any embargo, and at most 5% are missing."""
    first_seals, sealed, offenders = dict[object, Seal](), set[object](), []
    for entry in study.ledger.entries(CohortEntry):
        if isinstance(entry, Seal):
            first_seals.setdefault(entry.cohort, entry)
            sealed.add((entry.cohort, entry.target))
        elif isinstance(entry, Labelling) and entry.cutoff == cutoff and not entry.imported:
            seal = first_seals[entry.cohort] if (entry.cohort, entry.instrument.target) in sealed else None
            if seal is None or (seal.embargoed and entry.observed_through < seal.window_end):
                offenders.append(f"{entry.cohort} was labelled too early under {entry.instrument}")
            if entry.complete and entry.unlabelled > MAX_UNLABELLABLE * (entry.labelled + entry.unlabelled):
                offenders.append(f"{entry.cohort} closed with {entry.unlabelled} questions unlabelled")
    return offenders


def revised_share(study: StudyFolder, cutoff: date) -> tuple[float, float]:
    """Of the past window's texts: the share dated after the cutoff, and the share whose date is unknown."""
    dated = past_window(study, cutoff)["dated"]
    return int((dated > cutoff).sum()) / max(len(dated), 1), dated.null_count() / max(len(dated), 1)
