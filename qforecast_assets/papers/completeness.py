"""How far the corpus is complete (rule 6)."""

from datetime import date, timedelta

import numpy as np

from qforecast_assets.errors import QforecastError
from qforecast_assets.papers.versions import query_versions
from qforecast_assets.study.dates import today
from qforecast_assets.study.folder import Study

STRAY_SHARE, MIN_STRAYS, MAX_STRAYS = 0.005, 10, 500
USUAL_DAYS = 60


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


def inferred_day(study: Study) -> date | None:
    sql = "SELECT published, count(DISTINCT paper_id) AS papers FROM stored GROUP BY ALL ORDER BY published"
    daily = query_versions(study, sql)
    return (
        infer_complete_day(daily["published"].to_numpy(), daily["papers"].to_numpy()) if len(daily) else None
    )


def check_declared_day(study: Study, day: date) -> None:
    if day > today():
        raise QforecastError(f"The corpus cannot be complete through {day}, which is in the future.")
    relied_on = [
        *(seal.cutoff for seal in study.ledger.seals() if seal.fixed_parts and seal.origin is None),
        *(entry.observed_through for entry in study.ledger.labellings().values() if not entry.imported),
    ]
    if day < max(relied_on, default=day):
        raise QforecastError(
            f"Seals or labels already rely on the corpus being complete through {max(relied_on)}. "
            "Give that day or a later one."
        )


def advance_complete_day(study: Study, day: date) -> None:
    with study.lock("papers"):
        study.update_corpus_state(complete_through=max(day, study.complete_through or day))
