"""The census, the themes and their forecast at the last day of a simulated astro-ph, at its size and at ten times that.

The past window's papers are held in memory, with no study. The statements' vectors are `lsa`'s, since MiniLM's time is
simply in proportion to their number.

Usage: at_scale.py [PAPERS ...]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from simulated_archive import LAST_DAY, simulated_papers
from timing import HEADING, Cost, in_another_process

from qforecast_assets.study.cohort import CENSUS, THEMES
from qforecast_assets.study.field import built_in_fields, load_field
from qforecast_assets.targets.attention.pipeline import Pipeline, View

PAST_YEARS, HORIZON_YEARS = 8, 5


def write_papers(count: int, path: Path) -> None:
    papers = simulated_papers(count).rename({"id": "paper_id"})
    papers.with_columns(version_id="paper_id", published_from="published", venue=pl.lit(None, pl.String)).write_parquet(
        path
    )


def forecast(count: int, path: Path) -> None:
    started = time.perf_counter()
    papers = pl.scan_parquet(path).filter(pl.col("published").dt.year() >= LAST_DAY.year - PAST_YEARS).collect()
    pipeline = Pipeline.of(papers, load_field(built_in_fields()["astro-ph"]), PAST_YEARS, HORIZON_YEARS)
    view = View(pipeline, LAST_DAY, is_first_look=True)
    problems, themes = (len(view.forecast(*view.items(name)).rows) for name in (CENSUS, THEMES))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
    cost.show(f"{count:,} papers: {problems:,} problems and {themes:,} themes")


if __name__ == "__main__":
    print(HEADING)
    for count in map(int, sys.argv[1:] or [335_000, 3_350_000]):
        with tempfile.TemporaryDirectory() as scratch:
            in_another_process(write_papers, count, Path(scratch) / "papers.parquet")
            in_another_process(forecast, count, Path(scratch) / "papers.parquet")
