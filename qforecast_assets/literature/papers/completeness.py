"""How far the corpus is complete (rule 6)."""

from datetime import date, timedelta

import numpy as np

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.holes import HOLE_DAYS, USUAL_DAYS, find_holes, papers_per_day
from qforecast_assets.literature.papers.versions import read_history
from qforecast_assets.study.folder import StudyFolder

STRAY_SHARE, MIN_STRAYS, MAX_STRAYS = 0.005, 10, 500


def infer_complete_day(days: np.ndarray, counts: np.ndarray) -> date:
    """The last day on which papers still arrive at their usual rhythm.

    The latest few papers may be misdated, so start before them. Then go on, one publishing
    day at a time, while the gap is no longer than usual, and end on a day that is not unusually thin.
    """
    total = int(counts.sum())
    strays = min(int(np.clip(total * STRAY_SHARE, MIN_STRAYS, MAX_STRAYS)), total // 4)
    last = anchor = int(np.searchsorted(np.cumsum(counts), total - strays))
    usual = slice(max(0, anchor - USUAL_DAYS), anchor + 1)
    gaps = np.diff(days[usual]).astype(int)
    longest_gap, fewest = gaps.max(initial=0), np.median(counts[usual]) / 4
    for position in range(anchor + 1, len(days)):
        if (days[position] - days[position - 1]).astype(int) > longest_gap:
            break
        if counts[position] >= fewest:
            last = position
    day: date = days[last].item()
    return min(day, today() - timedelta(days=1))


def record_earliest_paper(study: StudyFolder) -> None:
    study.update_corpus_state(earliest_paper=read_history(study)["published"].min() or date.max)


def inferred_day(study: StudyFolder, trusted_through: date) -> date:
    """It stops at the first hole."""
    days, counts = papers_per_day(read_history(study))
    stop = next((hole.first for hole in find_holes(days, counts) if hole.last >= trusted_through), date.max)
    whole = days < np.datetime64(stop)
    return max(infer_complete_day(days[whole], counts[whole]), trusted_through)


def relied_on(study: StudyFolder) -> date:
    """The latest day for which a seal or a label has taken the corpus to be complete."""
    return max(
        [
            date.min,
            *(
                seal.cutoff
                for seal in study.ledger.all_seals()
                if seal.fixed_parts and seal.origin is None and not study.ledger.is_withdrawn(seal.cohort)
            ),
            *(entry.observed_through for entry in study.ledger.labellings().values() if not entry.imported),
        ]
    )


def validate_declared_day(study: StudyFolder, day: date) -> None:
    if day > today():
        raise QforecastError(f"The corpus cannot be complete through {day}, which is in the future.")
    if day < relied_on(study):
        raise QforecastError(
            f"Seals or labels already rely on the corpus being complete through {relied_on(study)}. "
            "Give that day or a later one."
        )


def declare_complete_day(study: StudyFolder, day: date) -> None:
    newest = read_history(study)["published"].max()
    if newest is None:
        raise QforecastError("The study has no papers yet. Give `ingest` a file.")
    study.update_corpus_state(complete_through=day, declared=day, newest_when_declared=newest)


def infer_after_files(study: StudyFolder, newest: date, snapshot_edited: date | None) -> None:
    state = study.corpus_state
    if state.declared and state.newest_when_declared:
        # Whoever declared a day well short of their papers has said that the rest is not to be trusted.
        distrusted = (state.newest_when_declared - state.declared).days > HOLE_DAYS
        if distrusted or newest <= state.newest_when_declared:
            return
    if state.source and not snapshot_edited:
        # Only a finished harvest, or a whole snapshot, says how far arXiv's papers are complete.
        return
    harvested = state.complete_through if state.source else None
    trusted = max(filter(None, [relied_on(study), state.declared, harvested]))
    day = inferred_day(study, trusted)
    if snapshot_edited:
        # arXiv's own snapshots lack the papers that were submitted but not yet announced.
        day = min(day, snapshot_edited - timedelta(days=study.settings.services.announcement_delay_days))
    study.update_corpus_state(complete_through=max(day, trusted))


def advance_complete_day(study: StudyFolder, day: date) -> None:
    with study.lock("papers"):
        record_earliest_paper(study)
        study.update_corpus_state(complete_through=max(day, study.complete_through or day))
