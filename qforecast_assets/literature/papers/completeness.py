"""How far the corpus is complete (rule 6)."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR, add_years, today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.holes import (
    HOLE_DAYS,
    HOLE_PAPERS,
    LONGEST_MONTHS,
    USUAL_DAYS,
    find_holes,
    papers_per_span,
    spread_over_days,
    telling_spans,
)
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.study.folder import StudyFolder

STRAY_SHARE, MIN_STRAYS, MAX_STRAYS = 0.005, 10, 500
# Of the thinnest month or year in the year before it, a whole one holds at least this share, and a stub at most that.
WHOLE_SHARE, STUB_SHARE = 0.8, 0.25
# In a growing field, a whole year also holds this share of what the growth of the years before it leads one to expect.
TREND_YEARS, TREND_SHARE = 3, 0.75
QUIET_YEARS, QUIET_SHARE = 3, 0.03


def infer_complete_day(days: np.ndarray, counts: np.ndarray, coarse: bool = False) -> date:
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
    if coarse:
        # Where some months hold a conference and others a workshop, a thin one is not unusual.
        fewest = min(fewest, max(MIN_STRAYS, np.quantile(counts[usual], 0.1)))
    for position in range(anchor + 1, len(days)):
        if (days[position] - days[position - 1]).astype(int) > longest_gap:
            break
        if counts[position] >= fewest:
            last = position
    day: date = days[last].item()
    return min(day, today() - timedelta(days=1))


def last_whole_day(spans: pl.DataFrame, may_be_cut_short: bool = True) -> date:
    """For dates of any grain. A file that was exported in June dates its last papers to that year like any others."""
    ends = spans.group_by("published").agg(pl.col("papers").sum(), pl.col("grain").max()).sort("published")
    day = infer_complete_day(ends["published"].to_numpy(), ends["papers"].to_numpy(), bool(ends["grain"].median()))
    ends = ends.filter(pl.col("published") <= day)
    grain = ends["grain"].last()
    if not (grain and may_be_cut_short):
        return day
    period = pl.col("published").dt.truncate("1mo" if grain == 1 else "1y").alias("start")
    periods = ends.group_by(period).agg(pl.col("papers").sum()).sort("start")
    start, papers = periods.row(-1)
    before = periods.head(-1).filter(pl.col("start") >= add_years(start, -1))["papers"]
    share = papers / min(before, default=papers)
    growth = yearly_growth(periods.head(-1)) if grain == 2 else 1
    if share >= max(WHOLE_SHARE, TREND_SHARE * growth):
        return day
    # A stub of papers that were dated ahead may follow a period that is itself cut short.
    return last_whole_day(spans.filter(pl.col("published") < start), may_be_cut_short=share <= STUB_SHARE)


def yearly_growth(years: pl.DataFrame) -> float:
    """The middle one of the last few, so that a journal that joins is not taken for a trend."""
    papers = years["papers"].to_numpy()[-TREND_YEARS - 1 :]
    # An export's first year may be a part of one, and a handful of papers shows no trend.
    growths = (papers[1:] / papers[:-1])[papers[:-1] >= HOLE_PAPERS]
    return float(np.quantile(growths, 0.5, method="lower")) if len(growths) > 1 else 1


def lacks_last_months(spans: pl.DataFrame, year: int) -> bool:
    """Where most papers give only their year, those that give a month show when the export was made."""
    published, papers = pl.col("published"), pl.col("papers")
    finer = spans.filter((published - pl.col("published_from")).dt.total_days() <= LONGEST_MONTHS)
    last = finer.filter(published.dt.year() == year)
    earlier = finer.filter(published.dt.year().is_between(year - QUIET_YEARS, year - 1))
    if last.is_empty() or earlier.is_empty():
        return False
    is_later = published.dt.month() > last["published"].dt.month().max()
    later, sooner = earlier.select(later=papers.filter(is_later).sum(), sooner=papers.filter(~is_later).sum()).row(0)
    return bool(later * last["papers"].sum() / max(sooner, 1) >= MIN_STRAYS)


def past_quiet_season(spans: pl.DataFrame, day: date) -> date:
    """The year's end, if the field is one that publishes nothing in what is left of a year."""
    end, published = date(day.year, 12, 31), pl.col("published")
    earlier = spans.filter(published.dt.year().is_between(day.year - QUIET_YEARS, day.year - 1))
    due = float(earlier["papers"].sum()) * (end - day).days / DAYS_PER_YEAR
    found = earlier.filter(published.dt.strftime("%m-%d") > f"{day:%m-%d}")["papers"].sum()
    is_known = earlier["published"].dt.year().n_unique() == QUIET_YEARS and due >= HOLE_PAPERS
    return end if is_known and found < QUIET_SHARE * due and end < today() else day


def record_earliest_paper(study: StudyFolder) -> None:
    study.update_corpus_state(earliest_paper=read_history(study)["published"].min() or date.max)


def inferred_day(spans: pl.DataFrame, trusted_through: date, files_reach: date = date.max) -> date:
    """It stops at the first hole, and before a month or a year that had not ended when the files were made."""
    holes = find_holes(*spread_over_days(spans))
    stop = next((hole.first for hole in holes if hole.last >= trusted_through), date.max)
    published = pl.col("published")
    whole = telling_spans(spans).filter(
        published < stop, published <= files_reach, (published < today()) | (pl.col("grain") == 0)
    )
    if whole.is_empty():
        return max(min(spans["published_from"]) - timedelta(days=1), trusted_through)
    day = last_whole_day(whole)
    if whole.filter(published <= day)["grain"].last() == 2 and lacks_last_months(spans, day.year):
        return max(date(day.year - 1, 12, 31), trusted_through)
    return max(past_quiet_season(whole, day), trusted_through)


def note_reach(study: StudyFolder, newest: date, made: date) -> None:
    """A file holds nothing from after the day on which it was made, whatever dates its papers bear."""
    reach = max(min(newest, made), study.corpus_state.files_reach or date.min)
    study.update_corpus_state(files_reach=reach)


def note_earlier_files(study: StudyFolder) -> None:
    """When the files of an older study were made is not known, so they are taken to reach as far as their papers."""
    if study.corpus_state.files_reach is None and last_batch(study):
        study.update_corpus_state(files_reach=read_history(study)["published"].max())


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
    day = inferred_day(papers_per_span(read_history(study)), trusted, state.files_reach or date.max)
    if snapshot_edited:
        # arXiv's own snapshots lack the papers that were submitted but not yet announced.
        day = min(day, snapshot_edited - timedelta(days=study.settings.services.announcement_delay_days))
    study.update_corpus_state(complete_through=max(day, trusted))


def advance_complete_day(study: StudyFolder, day: date) -> None:
    with study.lock("papers"):
        record_earliest_paper(study)
        study.update_corpus_state(complete_through=max(day, study.complete_through or day))
