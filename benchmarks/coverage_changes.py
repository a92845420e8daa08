"""How much a change in a corpus's coverage bends the count of attention, before and after it is corrected.

python benchmarks/coverage_changes.py FOLDER [CORPUS ...], where FOLDER keeps the cleaned corpora. The items are themes.
"""

import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from attention_rows import DESIGNS, PAST_YEARS, cleaned_papers

from qforecast_assets.common.dates import DAYS_PER_YEAR, add_years
from qforecast_assets.forecasting.questions.themes.finding import find_themes
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import count_after, count_past, with_left_out
from qforecast_assets.targets.attention.coverage.changes import find_coverage
from qforecast_assets.targets.attention.window import PastWindow

HORIZON, PAPERS_A_YEAR, JOURNAL = 2, 350, "A simulated journal"
# Its first and last years, around a cutoff at the end of 2016.
SPANS = {
    "Joins in 2013": (2013, 2019),
    "Joins in 2016": (2016, 2019),
    "Joins in 2017": (2017, 2019),
    "Leaves in 2015": (2005, 2014),
    "Leaves in 2018": (2005, 2017),
}
# An item belongs to some venues if they have this share of its papers, and twice their share of the field.
OWN_SHARE = 1 / 3


def count(field: WholeField, cutoff: date) -> pl.DataFrame:
    """Themes of all the papers, with whether they rose in a `plain` count and in the corrected one."""
    start, end = add_years(cutoff, -PAST_YEARS), add_years(cutoff, HORIZON)
    window = PastWindow(field, cutoff, PAST_YEARS, find_coverage(field.listed(date.min, cutoff), start, cutoff))
    items = with_left_out(find_themes(window.everything)["question_id", "query"], tables.EVIDENCE.empty())
    plain = count_after(count_past(items, window.everything, PAST_YEARS)[0], field.between(cutoff, end))
    sealed = window.count(items)[0]
    rows = window.outcome(sealed, end, None)[0]
    return rows.with_columns(plain=plain["rising"], forecast=sealed["withheld"].is_null()).drop_nulls("plain")


def belongs(rows: pl.DataFrame, field: WholeField, is_theirs: pl.Expr, after: date, through: date) -> np.ndarray:
    papers = field.between(after, through)
    theirs, matches = papers.papers.select(is_theirs.fill_null(False)).to_series().to_numpy(), matches_of(rows, papers)
    return matches @ theirs.astype(float) > max(OWN_SHARE, 2 * theirs.mean()) * matches.sum(axis=1)


def rates(rows: pl.DataFrame) -> str:
    cells = [rows.filter(own=own)[name].drop_nulls() for name in ("plain", "rising") for own in (True, False)]
    return " | ".join(f"{some.mean():.0%} of {len(some):,}" if len(some) else "none" for some in cells)


def with_journal(host: pl.DataFrame, guest: pl.DataFrame, first: int, last: int) -> pl.DataFrame:
    """The guest's papers are drawn at random from all its years, so nothing in the journal really rises."""
    drawn = guest.join(host, on="paper_id", how="anti").sort("paper_id")
    drawn = drawn.sample(PAPERS_A_YEAR * (last - first + 1), shuffle=True, seed=0)
    days = pl.lit(date(first, 1, 1)) + pl.duration(days=pl.int_range(pl.len()) * DAYS_PER_YEAR // PAPERS_A_YEAR)
    return pl.concat([host, drawn.with_columns(published=days, published_from=days, venue=pl.lit(JOURNAL))])


def print_simulated(folder: Path) -> None:
    host, guest = (cleaned_papers(name, folder) for name in ("q_bio", "social_physics"))
    alone, cutoff = WholeField.of(host), date(2016, 12, 31)
    print("| The journal | Its themes, plain | Others | Its themes, corrected | Others | As without it |")
    for label, (first, last) in SPANS.items():
        field = WholeField.of(with_journal(host, guest, first, last))
        rows = count(field, cutoff)
        own = belongs(rows, field, pl.col("venue") == JOURNAL, date(first - 1, 12, 31), date(last, 12, 31))
        past = count_past(rows, alone.between(add_years(cutoff, -PAST_YEARS), cutoff), PAST_YEARS)[0]
        truth = count_after(past, alone.between(cutoff, add_years(cutoff, HORIZON)))["rising"]
        print(f"| {label} | {rates(rows.with_columns(own=own))} | {(truth == rows['rising']).mean():.0%} |", flush=True)


def print_archaeology(folder: Path) -> None:
    """Journals that join are taken to be those with 20 papers, none of them in the first year of the past window."""
    field, frames = WholeField.of(cleaned_papers("archaeology", folder)), []
    is_sizeable, first = pl.len().over("venue") >= 20, pl.col("published").min().over("venue")
    field = replace(field, versions=field.versions.with_columns(first=pl.when(is_sizeable).then(first)))
    for cutoff in (date(year, 12, 31) for year in range(2008, 2021, 2)):
        rows, start = count(field, cutoff), add_years(cutoff, -PAST_YEARS)
        joins = pl.col("first") > add_years(start, 1)
        frames.append(rows.with_columns(own=belongs(rows, field, joins, start, add_years(cutoff, HORIZON))))
        print(f"| Archaeology at {cutoff.year} | {rates(frames[-1])} |", flush=True)
    print(f"| Archaeology, all | {rates(pl.concat(frames))} |")


def print_touched(folder: Path, names: list[str]) -> None:
    print("\n| Corpus | Past papers not counted | Themes | Withheld at the cutoff | Later | Causes |")
    for name in names:
        field = WholeField.of(cleaned_papers(name, folder))
        for year in (2008, 2014, 2016) if name == "astro_ph" else DESIGNS[name][0][-2:]:
            cutoff = date(year, 12, 31)
            start = add_years(cutoff, -PAST_YEARS)
            coverage, rows = find_coverage(field.listed(date.min, cutoff), start, cutoff), count(field, cutoff)
            lost = field.listed(start, cutoff).select((~coverage.is_counted).mean()).item()
            withheld = (~rows["forecast"]).sum(), (rows["forecast"] & rows["rising"].is_null()).sum()
            causes = coverage.rows["cause"].str.join(" ").item() if name != "archaeology" else len(coverage.rows)
            print(f"| {name} at {year} | {lost:.0%} | {len(rows)} | {withheld[0]} | {withheld[1]} | {causes} |")


if __name__ == "__main__":
    kept = Path(sys.argv[1])
    print_simulated(kept)
    print_archaeology(kept)
    print_touched(kept, sys.argv[2:] or list(DESIGNS))
